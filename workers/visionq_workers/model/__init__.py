"""Reading images: vision providers and local OCR."""
