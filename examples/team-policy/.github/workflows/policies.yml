name: Policies

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # Herdsman is not on PyPI. Set the repository variable HERDSMAN_SOURCE to where your team gets it, in a form
      # that pip takes, such as git+URL@COMMIT.
      - name: Install Herdsman
        env:
          HERDSMAN_SOURCE: ${{ vars.HERDSMAN_SOURCE }}
        run: pip install "${HERDSMAN_SOURCE:?Set this repository variable}"
      # With the folder named, it also fails if the cases have gone.
      - name: Test the policies
        run: herdsman policy test .herdsman/policies/tests
