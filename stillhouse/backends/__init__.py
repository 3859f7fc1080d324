"""Each kind of model behind one interface: text in, scored hypotheses out."""
