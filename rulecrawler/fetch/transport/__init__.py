"""TLS, proxies and allowed addresses."""
