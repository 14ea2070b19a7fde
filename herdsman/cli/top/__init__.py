"""`herdsman top`: the whole herd on one screen. Agents' text reaches it as `Text` only, never as markup."""
