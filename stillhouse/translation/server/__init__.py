"""`stillhouse serve`: LibreTranslate's API and a page to try it, on aiohttp."""
