"""Who spoke when: windows of speech, their clustering, and turns."""
