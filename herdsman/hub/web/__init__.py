"""The web view: pages that the hub renders from the same commands that the terminal calls, under the same policy.

Every address gives the same empty shell. Its script, `static/app.js`, then fetches the page with the browser's secret,
and fetches it again whenever anything has changed. There is no build step.

| File | Has |
|---|---|
| `app.py` | the routes, and who may use each |
| `pages.py` | one function for each page, each dialog and each part that loads later |
| `view.py` | what such a function has at hand: the commands, and the templates with their filters |
| `diffs.py`, `charts.py` | the rows of a diff, and the geometry of the timeline and of the spending |
| `templates/` | the HTML. A button names its command in `data-command`, and a form's fields are its arguments |

To add a page, write its function and its template, and list it in `PAGES`. To add an action, list its command in
`ACTIONS` in app.py, and use the `action` macro of `templates/parts.html`. `static/vendor/` has Idiomorph, unchanged.
"""
