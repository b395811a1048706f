"""Check translations before they are posted."""
