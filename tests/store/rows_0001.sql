-- A row or more in every table of the first format.
INSERT INTO projects (id, git_dir, root, created) VALUES (1, '/repo/.git', '/repo', 1);
INSERT INTO sessions (id, name, role, attached, project_id, origin_id, folder, tag, environment, lifecycle, activity,
                      needs_recap, generation, launched, failures, usd, usd_reported, created)
VALUES (1, 'manager', 'manager', 1, 1, NULL, '/repo', 'a', '{}', 'live', 'idle', 0, 0, 0, 0, NULL, 0, 1),
       (2, 'café', 'lead', 0, 1, 1, '/work', 'b', '{"PATH": "/bin"}', 'paused', 'idle', 0, 2, 0, 1, 0.5, 0.5, 2);
INSERT INTO assignments (id, project_id, delegator_id, lead_id, state, branch, target, task, evidence, merged, created)
VALUES (1, 1, 1, 2, 'paused', 'work', 'main', 'Do it.', '[]', 0, 2);
INSERT INTO worktrees (assignment_id, state, path, start, owns_branch, prepared, created)
VALUES (1, 'present', '/work', 'abc', 1, 1, 2);
INSERT INTO turns (id, session_id, generation, woken_by, outcome, created) VALUES (1, 2, 1, 1, 'failed', 3);
INSERT INTO messages (id, receiver_id, sender_id, kind, state, text, attributes, gives_work, in_flight, handovers,
                      turn_id, created)
VALUES (1, 2, 1, 'task', 'queued', 'Do it.', '{"from": "manager"}', 1, 0, 1, 1, 2);
INSERT INTO evidence (id, author_id, name, content, created) VALUES (1, 1, 'notes.txt', x'00ff', 2);
INSERT INTO enclosures (evidence_id, message_id, created) VALUES (1, 1, 2);
INSERT INTO transcript_entries (id, session_id, turn_id, kind, text, created) VALUES (1, 2, 1, 'said', 'Hello.', 3);
INSERT INTO approvals (id, kind, state, session_id, assignment_id, summary, created)
VALUES (1, 'integrate', 'pending', 1, 1, 'Merge work.', 4);
INSERT INTO integrations (id, assignment_id, requester_id, approval_id, state, head, trusted, created)
VALUES (1, 1, 1, 1, 'asking', 'def', 1, 4);
INSERT INTO events (seq, type, session_id, project_id, details, created) VALUES (1, 'session.appeared', 1, 1, '{}', 1);
