"""Linux's namespaces, through bubblewrap."""
