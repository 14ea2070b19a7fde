"""Turns the hub's rows into plain text, for the commands and `top` alike. Nothing here prints or calls the hub."""
