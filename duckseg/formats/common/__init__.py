"""What several readers or writers share."""
