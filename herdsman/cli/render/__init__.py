"""How the herd reads to a person, in the commands and in `top` alike. All of it is plain text."""
