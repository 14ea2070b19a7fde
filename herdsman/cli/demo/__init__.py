"""A team at work on a scripted model, so that Herdsman can be tried with no key and no agent program."""
