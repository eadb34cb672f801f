"""Gets pages through Scrapy's downloader, with a rule's network options, our manners and the address policy."""
