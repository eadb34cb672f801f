<?xml version="1.0" encoding="utf-8"?>
<opml version="2.0">
  <head><title>{{ site_title }}</title></head>
  <body>
    {% for app, areas in sites.items() %}
    <outline text="{{ app }}">
      {% for area in areas %}
      {% set name = app ~ (" / " ~ area if area else "") %}
      {# Beside other sections, the one with no name must not stand for the whole site. #}
      {% set asked = {"app": app, "area": area, "unnamed": 1 if not area and areas | length > 1 else 0, "q": q} %}
      <outline type="rss" text="{{ name }}" title="{{ name }}" xmlUrl="{{ address('/feed.atom', whole=true, **asked) }}" htmlUrl="{{ address('/', whole=true, **asked) }}"/>
      {% endfor %}
    </outline>
    {% endfor %}
  </body>
</opml>
