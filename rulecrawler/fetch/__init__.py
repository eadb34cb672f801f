"""Gets pages through Scrapy's downloader, politely, with a rule's network options and the address policy."""
