"""The folders that agents and checks work in. Nothing else touches one."""
