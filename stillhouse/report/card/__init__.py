"""An export's model card. It is passed around, so it holds no path, address or sentence."""
