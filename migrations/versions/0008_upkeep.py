"""What a crawl's upkeep has tried and changed."""

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    pass
