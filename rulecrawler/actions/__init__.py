"""The work that the command line, the console and a crawl share. An action prints nothing."""
