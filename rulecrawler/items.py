"""The item that pipelines, signals and feed exports get. docs/scrapy.md describes it."""

from scrapy import Field, Item


class Notice(Item):
    """One row of a list. It has an `id` once `StorePipeline` has stored it as a new item."""

    id = Field()
    rule_id = Field()
    app_name = Field()
    info_area = Field()
    title = Field()
    url = Field()
    delivery_date = Field()  # a `datetime.date`, or None
    fields = Field()  # the further ones of its row, as a dict
