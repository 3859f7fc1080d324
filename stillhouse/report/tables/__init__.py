"""Comparison tables: from scored translations to Markdown, LaTeX and CSV."""
