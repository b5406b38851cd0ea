"""Arrays, devices, linear algebra and threads."""
