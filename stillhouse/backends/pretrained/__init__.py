"""Hugging Face sequence-to-sequence models: as they are, fine-tuned and exported."""
