"""Every feature, through the command and through Python, at three sizes and beside its peer."""
