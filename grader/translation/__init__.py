"""Extract translatable strings, and refresh and check their catalogues."""
