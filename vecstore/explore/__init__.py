"""The local web page of `vecstore explore`."""
