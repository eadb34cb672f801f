<?xml version="1.0" encoding="utf-8"?>
<opml version="2.0">
  <head><title>rulecrawler</title></head>
  <body>
    {% for app, areas in sites.items() %}
    <outline text="{{ app }}">
      {% for area in areas %}
      {% set name = app ~ (" / " ~ area if area else "") %}
      <outline type="rss" text="{{ name }}" title="{{ name }}" xmlUrl="{{ address('/feed.atom', whole=true, app=app, area=area, q=q) }}" htmlUrl="{{ address('/', whole=true, app=app, area=area, q=q) }}"/>
      {% endfor %}
    </outline>
    {% endfor %}
  </body>
</opml>
