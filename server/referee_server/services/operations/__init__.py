"""Setting a site up, backing it up and keeping it well."""
