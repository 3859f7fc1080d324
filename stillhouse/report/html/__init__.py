"""`report.html`: one offline page about a finished experiment."""
