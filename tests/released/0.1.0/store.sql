BEGIN;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
CREATE TABLE projects (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	git_dir TEXT NOT NULL, 
	root TEXT NOT NULL, 
	created DOUBLE NOT NULL, suspended BOOLEAN DEFAULT '0' NOT NULL, options JSON DEFAULT '{}' NOT NULL, plan_approved BOOLEAN DEFAULT '0' NOT NULL, 
	CONSTRAINT uq_projects_git_dir UNIQUE (git_dir)
);
CREATE TABLE sessions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	role VARCHAR(32) NOT NULL, 
	attached BOOLEAN NOT NULL, 
	project_id INTEGER, 
	owner_id INTEGER, 
	folder TEXT NOT NULL, 
	tag TEXT NOT NULL, 
	token_hash TEXT, 
	note TEXT, 
	origin_id INTEGER, 
	environment JSON NOT NULL, 
	lifecycle VARCHAR(32) NOT NULL, 
	activity VARCHAR(32) NOT NULL, 
	tool TEXT, 
	pause_reason TEXT, 
	awaited_account TEXT, 
	harness TEXT, 
	model TEXT, 
	conversation TEXT, 
	conversation_harness TEXT, 
	needs_recap BOOLEAN NOT NULL, 
	generation INTEGER NOT NULL, 
	launched BOOLEAN NOT NULL, 
	pid INTEGER, 
	pid_started DOUBLE, 
	failures INTEGER NOT NULL, 
	not_before DOUBLE, 
	owed_result TEXT, 
	context_used INTEGER, 
	context_size INTEGER, 
	tokens INTEGER, 
	usd DOUBLE, 
	usd_reported DOUBLE NOT NULL, 
	created DOUBLE NOT NULL, silent_since DOUBLE, usd_estimated BOOLEAN, lead_id INTEGER, label TEXT, definition JSON, question_id INTEGER, nudges INTEGER DEFAULT '0' NOT NULL, turn_ending VARCHAR(32), handoff JSON DEFAULT '[]' NOT NULL, inbound VARCHAR(32), refuses JSON DEFAULT '[]' NOT NULL, chain INTEGER DEFAULT '0' NOT NULL, seen_head TEXT, bridge_pid INTEGER, bridge_started DOUBLE, pause_cause VARCHAR(32), fallback_harness TEXT, fallback_model TEXT, failed_fallbacks JSON DEFAULT '[]' NOT NULL, crashes INTEGER DEFAULT '0' NOT NULL, resumable BOOLEAN DEFAULT '0' NOT NULL, queued_since DOUBLE, give_ups INTEGER DEFAULT '0' NOT NULL, usd_at_budget DOUBLE, machine TEXT, awaited_slot TEXT, lost_machines INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT fk_sessions_origin_id FOREIGN KEY(origin_id) REFERENCES sessions (id), 
	CONSTRAINT fk_sessions_owner_id FOREIGN KEY(owner_id) REFERENCES sessions (id), 
	CONSTRAINT fk_sessions_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT uq_sessions_token_hash UNIQUE (token_hash)
);
CREATE INDEX ix_sessions_name ON sessions (name);
CREATE INDEX ix_sessions_owner_id ON sessions (owner_id);
CREATE INDEX ix_sessions_project_id ON sessions (project_id);
CREATE UNIQUE INDEX one_chief ON sessions (role) WHERE role = 'chief' AND lifecycle != 'ended';
CREATE UNIQUE INDEX one_manager_a_project ON sessions (project_id) WHERE role = 'manager' AND lifecycle != 'ended';
CREATE UNIQUE INDEX one_session_a_name ON sessions (name) WHERE lifecycle != 'ended';
CREATE TABLE assignments (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	delegator_id INTEGER NOT NULL, 
	lead_id INTEGER, 
	state VARCHAR(32) NOT NULL, 
	branch TEXT NOT NULL, 
	target TEXT NOT NULL, 
	base TEXT, 
	task TEXT NOT NULL, 
	evidence JSON NOT NULL, 
	harness TEXT, 
	model TEXT, 
	head TEXT, 
	reported_head TEXT, 
	merged BOOLEAN NOT NULL, 
	retired DOUBLE, 
	created DOUBLE NOT NULL, target_head TEXT, remote TEXT, pull_request TEXT, 
	CONSTRAINT fk_assignments_delegator_id FOREIGN KEY(delegator_id) REFERENCES sessions (id), 
	CONSTRAINT fk_assignments_lead_id FOREIGN KEY(lead_id) REFERENCES sessions (id), 
	CONSTRAINT fk_assignments_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT uq_assignments_lead_id UNIQUE (lead_id)
);
CREATE INDEX ix_assignments_project_id ON assignments (project_id);
CREATE UNIQUE INDEX one_assignment_a_branch ON assignments (project_id, branch) WHERE state != 'retired';
CREATE TABLE events (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	type TEXT NOT NULL, 
	session_id INTEGER, 
	project_id INTEGER, 
	details JSON NOT NULL, 
	created DOUBLE NOT NULL, 
	CONSTRAINT fk_events_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_events_session_id FOREIGN KEY(session_id) REFERENCES sessions (id)
);
CREATE INDEX ix_events_project_id ON events (project_id);
CREATE TABLE evidence (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	author_id INTEGER, 
	name TEXT NOT NULL, 
	content BLOB NOT NULL, 
	created DOUBLE NOT NULL, 
	CONSTRAINT fk_evidence_author_id FOREIGN KEY(author_id) REFERENCES sessions (id)
);
CREATE INDEX ix_evidence_author_id ON evidence (author_id);
CREATE TABLE turns (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	session_id INTEGER NOT NULL, 
	generation INTEGER NOT NULL, 
	woken_by INTEGER NOT NULL, 
	outcome VARCHAR(32), 
	text TEXT, 
	tokens INTEGER, 
	usd DOUBLE, 
	ended DOUBLE, 
	created DOUBLE NOT NULL, 
	CONSTRAINT fk_turns_session_id FOREIGN KEY(session_id) REFERENCES sessions (id)
);
CREATE INDEX ix_turns_session_id ON turns (session_id);
CREATE UNIQUE INDEX one_open_turn ON turns (session_id) WHERE outcome IS NULL;
CREATE TABLE approvals (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	kind VARCHAR(32) NOT NULL, 
	state VARCHAR(32) NOT NULL, 
	session_id INTEGER NOT NULL, 
	assignment_id INTEGER, 
	head TEXT, 
	ignored JSON, 
	summary TEXT NOT NULL, 
	reason TEXT, 
	created DOUBLE NOT NULL, message_id INTEGER, 
	CONSTRAINT fk_approvals_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id), 
	CONSTRAINT fk_approvals_session_id FOREIGN KEY(session_id) REFERENCES sessions (id)
);
CREATE INDEX ix_approvals_state ON approvals (state);
CREATE UNIQUE INDEX one_question_a_kind ON approvals (assignment_id, kind) WHERE state = 'pending';
CREATE TABLE messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	receiver_id INTEGER, 
	seat_id INTEGER, 
	sender_id INTEGER, 
	kind VARCHAR(32) NOT NULL, 
	state VARCHAR(32) NOT NULL, 
	text TEXT NOT NULL, 
	attributes JSON NOT NULL, 
	gives_work BOOLEAN NOT NULL, 
	in_flight BOOLEAN NOT NULL, 
	handovers INTEGER NOT NULL, 
	turn_id INTEGER, 
	created DOUBLE NOT NULL, delivery VARCHAR(32) DEFAULT 'now' NOT NULL, chain INTEGER DEFAULT '0' NOT NULL, notifies BOOLEAN DEFAULT '0' NOT NULL, awaited BOOLEAN DEFAULT '0' NOT NULL, 
	CONSTRAINT ck_messages_one_mailbox CHECK ((receiver_id IS NULL) != (seat_id IS NULL)), 
	CONSTRAINT fk_messages_receiver_id FOREIGN KEY(receiver_id) REFERENCES sessions (id), 
	CONSTRAINT fk_messages_seat_id FOREIGN KEY(seat_id) REFERENCES projects (id), 
	CONSTRAINT fk_messages_sender_id FOREIGN KEY(sender_id) REFERENCES sessions (id), 
	CONSTRAINT fk_messages_turn_id FOREIGN KEY(turn_id) REFERENCES turns (id)
);
CREATE INDEX ix_messages_receiver_id_state ON messages (receiver_id, state);
CREATE INDEX ix_messages_seat_id_state ON messages (seat_id, state);
CREATE INDEX ix_messages_sender_id ON messages (sender_id);
CREATE TABLE transcript_entries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	session_id INTEGER NOT NULL, 
	turn_id INTEGER, 
	kind VARCHAR(32) NOT NULL, 
	text TEXT NOT NULL, 
	created DOUBLE NOT NULL, message_id INTEGER, 
	CONSTRAINT fk_transcript_entries_session_id FOREIGN KEY(session_id) REFERENCES sessions (id), 
	CONSTRAINT fk_transcript_entries_turn_id FOREIGN KEY(turn_id) REFERENCES turns (id)
);
CREATE INDEX ix_transcript_entries_session_id ON transcript_entries (session_id);
CREATE TABLE worktrees (
	assignment_id INTEGER NOT NULL, 
	state VARCHAR(32) NOT NULL, 
	path TEXT NOT NULL, 
	start TEXT NOT NULL, 
	owns_branch BOOLEAN NOT NULL, 
	prepared BOOLEAN NOT NULL, 
	removal_head TEXT, 
	removal_ignored JSON, 
	removal_error JSON, 
	created DOUBLE NOT NULL, own_head TEXT, needs_teardown BOOLEAN DEFAULT '0' NOT NULL, deleting BOOLEAN DEFAULT '0' NOT NULL, machine TEXT, generation INTEGER DEFAULT '0' NOT NULL, snapshot TEXT, saved_head TEXT, left_behind JSON, 
	CONSTRAINT pk_worktrees PRIMARY KEY (assignment_id), 
	CONSTRAINT fk_worktrees_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id), 
	CONSTRAINT uq_worktrees_path UNIQUE (path)
);
CREATE TABLE enclosures (
	evidence_id INTEGER NOT NULL, 
	message_id INTEGER NOT NULL, 
	created DOUBLE NOT NULL, 
	CONSTRAINT pk_enclosures PRIMARY KEY (evidence_id, message_id), 
	CONSTRAINT fk_enclosures_evidence_id FOREIGN KEY(evidence_id) REFERENCES evidence (id), 
	CONSTRAINT fk_enclosures_message_id FOREIGN KEY(message_id) REFERENCES messages (id)
);
CREATE TABLE integrations (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	assignment_id INTEGER NOT NULL, 
	requester_id INTEGER NOT NULL, 
	approval_id INTEGER, 
	state VARCHAR(32) NOT NULL, 
	head TEXT NOT NULL, 
	trusted BOOLEAN NOT NULL, 
	candidate TEXT, 
	outcome VARCHAR(32), 
	created DOUBLE NOT NULL, report TEXT DEFAULT '' NOT NULL, retries INTEGER DEFAULT '0' NOT NULL, own_check TEXT, checking BOOLEAN DEFAULT '0' NOT NULL, base TEXT, ending TEXT DEFAULT '' NOT NULL, output TEXT DEFAULT '' NOT NULL, question TEXT, updates_id INTEGER, pushed BOOLEAN DEFAULT '0' NOT NULL, pushed_onto TEXT, 
	CONSTRAINT fk_integrations_approval_id FOREIGN KEY(approval_id) REFERENCES approvals (id), 
	CONSTRAINT fk_integrations_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id), 
	CONSTRAINT fk_integrations_requester_id FOREIGN KEY(requester_id) REFERENCES sessions (id), 
	CONSTRAINT uq_integrations_approval_id UNIQUE (approval_id)
);
CREATE INDEX ix_integrations_assignment_id ON integrations (assignment_id);
CREATE INDEX ix_integrations_state ON integrations (state);
CREATE UNIQUE INDEX one_request_a_head ON integrations (assignment_id, head) WHERE state != 'done';
CREATE UNIQUE INDEX one_agent_a_label ON sessions (owner_id, label) WHERE lifecycle != 'ended';
CREATE INDEX ix_approvals_message_id ON approvals (message_id);
CREATE INDEX watches ON messages (receiver_id) WHERE notifies = 1;
CREATE INDEX awaited_requests ON messages (sender_id) WHERE awaited = 1;
CREATE VIRTUAL TABLE output_index USING fts5(text, content = transcript_entries, content_rowid = id, tokenize = trigram);
CREATE TRIGGER output_index_insert AFTER insert ON transcript_entries BEGIN INSERT INTO output_index (rowid, text) SELECT new.id, new.text WHERE new.kind != 'heard'; END;
CREATE TRIGGER output_index_update AFTER update ON transcript_entries BEGIN INSERT INTO output_index (output_index, rowid, text) SELECT 'delete', old.id, old.text WHERE old.kind != 'heard'; INSERT INTO output_index (rowid, text) SELECT new.id, new.text WHERE new.kind != 'heard'; END;
CREATE TRIGGER output_index_delete AFTER delete ON transcript_entries BEGIN INSERT INTO output_index (output_index, rowid, text) SELECT 'delete', old.id, old.text WHERE old.kind != 'heard'; END;
CREATE TABLE dependencies (
	assignment_id INTEGER NOT NULL, 
	branch TEXT NOT NULL, 
	head TEXT, 
	target_head TEXT, 
	reported BOOLEAN NOT NULL, 
	created DOUBLE NOT NULL, 
	CONSTRAINT pk_dependencies PRIMARY KEY (assignment_id, branch), 
	CONSTRAINT fk_dependencies_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id)
);
CREATE TABLE hub_suspension (
	id INTEGER NOT NULL, 
	created DOUBLE NOT NULL, 
	CONSTRAINT pk_hub_suspension PRIMARY KEY (id)
);
CREATE TABLE quotas (
	account TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	barred BOOLEAN NOT NULL, 
	hits INTEGER NOT NULL, 
	last_hit DOUBLE NOT NULL, 
	reported JSON NOT NULL, 
	created DOUBLE NOT NULL, 
	CONSTRAINT pk_quotas PRIMARY KEY (account)
);
CREATE TABLE notices (
	concern TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	CONSTRAINT pk_notices PRIMARY KEY (concern)
);
CREATE TABLE loans (
	lead_id INTEGER NOT NULL, 
	pid INTEGER NOT NULL, 
	pid_started DOUBLE NOT NULL, 
	posix_session INTEGER NOT NULL, 
	cut_short BOOLEAN NOT NULL, 
	pause_cause VARCHAR(32), 
	pause_reason TEXT, 
	created DOUBLE NOT NULL, 
	CONSTRAINT pk_loans PRIMARY KEY (lead_id), 
	CONSTRAINT fk_loans_lead_id FOREIGN KEY(lead_id) REFERENCES sessions (id)
);
CREATE TABLE reviews (
	reviewer_id INTEGER NOT NULL, 
	request_id INTEGER NOT NULL, 
	report TEXT, 
	passed BOOLEAN, 
	cleared BOOLEAN NOT NULL, 
	created DOUBLE NOT NULL, base TEXT, 
	CONSTRAINT pk_reviews PRIMARY KEY (reviewer_id), 
	CONSTRAINT fk_reviews_reviewer_id FOREIGN KEY(reviewer_id) REFERENCES sessions (id), 
	CONSTRAINT fk_reviews_request_id FOREIGN KEY(request_id) REFERENCES integrations (id), 
	CONSTRAINT uq_reviews_request_id UNIQUE (request_id)
);
CREATE TABLE pull_requests (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	request_id INTEGER NOT NULL, 
	repository TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	is_open BOOLEAN NOT NULL, 
	seen JSON NOT NULL, 
	trouble TEXT, 
	created DOUBLE NOT NULL, 
	CONSTRAINT fk_pull_requests_request_id FOREIGN KEY(request_id) REFERENCES integrations (id)
);
CREATE UNIQUE INDEX ix_pull_requests_repository_number ON pull_requests (repository, number);
CREATE TABLE port_ranges (
	machine TEXT NOT NULL, 
	first INTEGER NOT NULL, 
	folder TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	CONSTRAINT pk_port_ranges PRIMARY KEY (machine, first), 
	CONSTRAINT uq_port_ranges_machine_folder UNIQUE (machine, folder)
);
INSERT INTO alembic_version VALUES('0009');
INSERT INTO approvals VALUES(1,'plan','denied',2,NULL,NULL,NULL,'Start on this plan of manager''s.
1. Rewrite all.','Too much.',1735689626.06975,NULL);
INSERT INTO approvals VALUES(2,'plan','approved',2,NULL,NULL,NULL,'Start on this plan of manager''s.
1. A cart.
2. Taxes.',NULL,1735689626.56723,NULL);
INSERT INTO approvals VALUES(3,'permission','denied',4,NULL,NULL,NULL,'cart wants to run: git push',NULL,1.73568963898779106145e+09,NULL);
INSERT INTO approvals VALUES(4,'integrate','approved',2,2,'220a58a9252fe41ac990e796554b56f3acd88e15',NULL,'Merge cart at 220a58a925 into main.
2 commits, changing cart.txt
Check: test ! -e broken.txt
A reviewer has passed it:
VERDICT: PASS',NULL,1.7356896477592151165e+09,NULL);
INSERT INTO approvals VALUES(5,'remove_worktree','approved',2,2,'220a58a9252fe41ac990e796554b56f3acd88e15','[]','Remove the worktree of cart (merged into main). The branch stays.
Folder: /srv/example/home/worktrees/repo/cart-a788ca',NULL,1.73568965350348496439e+09,NULL);
INSERT INTO approvals VALUES(6,'integrate','approved',2,3,'96a13693043cdf94cdb051f694880a57a2626fbd',NULL,'Merge taxes at 96a1369304 into main.
1 commit, changing broken.txt
Check: test ! -e broken.txt',NULL,1.73568965685995292664e+09,NULL);
INSERT INTO approvals VALUES(7,'message','denied',10,NULL,NULL,NULL,'eager wants to send careful this message. careful holds what peers send it.
Have you a minute?','Not today.',1.73568966287647891049e+09,25);
INSERT INTO approvals VALUES(8,'message','pending',8,NULL,NULL,NULL,'sleuth wants to send careful this message. careful holds what peers send it.
Files: notes.txt
test_cart.py is.',NULL,1735689663.98155,29);
INSERT INTO approvals VALUES(9,'integrate','pending',2,5,'8e6858c0e58634417f396b0fba79b3fd48c646c1',NULL,'Merge search at 8e6858c0e5 into main.
1 commit, changing search.txt
Check: test ! -e broken.txt',NULL,1.73568966886567902559e+09,NULL);
INSERT INTO approvals VALUES(10,'permission','pending',23,NULL,NULL,NULL,'checkout wants to run: sudo make install',NULL,1.73568975068428492545e+09,NULL);
INSERT INTO assignments VALUES(1,1,2,3,'active','logo','main',NULL,'Do the work.','[]',NULL,NULL,'76fac7ab77c52e6d042855a407562a7240c344ef','76fac7ab77c52e6d042855a407562a7240c344ef',1,NULL,1.73568962723066401486e+09,'0b0ac67b4156ea07f8e66e457492ce3e8e4608e8','origin','https://github.localhost/acme/shop/pull/1');
INSERT INTO assignments VALUES(2,1,2,4,'retired','cart','main',NULL,'Write the cart.','["e2"]','played','large','220a58a9252fe41ac990e796554b56f3acd88e15','220a58a9252fe41ac990e796554b56f3acd88e15',1,1735689655.46272,1.73568963675212192539e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(3,1,2,7,'paused','taxes','main',NULL,'Add taxes.','[]',NULL,NULL,'96a13693043cdf94cdb051f694880a57a2626fbd','96a13693043cdf94cdb051f694880a57a2626fbd',0,NULL,1.7356896384389579296e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(4,1,2,NULL,'waiting','receipts','main',NULL,'Print receipts.','[]',NULL,NULL,NULL,NULL,0,NULL,1.73568966040658593172e+09,NULL,NULL,NULL);
INSERT INTO assignments VALUES(5,1,2,11,'active','search','main',NULL,'Do the work.','[]',NULL,'claude-sonnet-4-5','8e6858c0e58634417f396b0fba79b3fd48c646c1','8e6858c0e58634417f396b0fba79b3fd48c646c1',0,NULL,1.73568966542396807672e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(6,1,2,12,'active','coupons','main',NULL,'Do the work.','[]',NULL,NULL,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',0,NULL,1.73568967000570392603e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(7,2,13,14,'paused','feed','main',NULL,'Do the work.','[]',NULL,NULL,'c25619b09845f17ffb989df3a7baadf724e475de','c25619b09845f17ffb989df3a7baadf724e475de',0,NULL,1735689678.82616,'c25619b09845f17ffb989df3a7baadf724e475de',NULL,NULL);
INSERT INTO assignments VALUES(8,1,2,15,'active','stock','main',NULL,'Do the work.','[]',NULL,NULL,'e043db36b506ff2a38582349e8962771849d4103','e043db36b506ff2a38582349e8962771849d4103',0,NULL,1.73568968796847891808e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(9,1,2,16,'active','audit','main',NULL,'Do the work.','[]',NULL,NULL,'db2c03630bb7f60e6f02abdf02dbc7068b73c6e2','db2c03630bb7f60e6f02abdf02dbc7068b73c6e2',0,NULL,1.73568971191883301735e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(10,1,2,17,'paused','login','main',NULL,'Do the work.','[]',NULL,NULL,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',0,NULL,1.73568974256167197229e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(11,1,2,18,'active','refunds','main',NULL,'Do the work.','[]','scarce',NULL,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',0,NULL,1.73568974376340293876e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(12,1,2,19,'active','shipping','main',NULL,'Ship.','[]','scarce',NULL,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',0,NULL,1.73568974559316897389e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(13,1,2,20,'active','reports','main',NULL,'Do the work.','[]',NULL,NULL,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',0,NULL,1.73568974630615711213e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(14,1,2,21,'active','invoices','main',NULL,'Do the work.','[]',NULL,NULL,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',0,NULL,1.73568974717411208153e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(15,1,2,22,'paused','theme','main',NULL,'Do the work.','[]',NULL,NULL,'f59653f12e6c6b89478e04bcc7adbfab93c9dfa5','f59653f12e6c6b89478e04bcc7adbfab93c9dfa5',0,NULL,1.73568974872122788431e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(16,1,2,23,'active','checkout','main',NULL,'Do the work.','[]',NULL,NULL,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',0,NULL,1.73568974933354902264e+09,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL);
INSERT INTO assignments VALUES(17,1,2,27,'active','wishlist','main',NULL,'Wait.','[]',NULL,NULL,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',0,NULL,1.73568975083242702482e+09,NULL,NULL,NULL);
INSERT INTO dependencies VALUES(4,'taxes','96a13693043cdf94cdb051f694880a57a2626fbd','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',0,1.73568966043159604072e+09);
INSERT INTO enclosures VALUES(1,7,1.73568962858078908919e+09);
INSERT INTO enclosures VALUES(2,10,1.73568963726087808607e+09);
INSERT INTO enclosures VALUES(3,11,1735689640.49559);
INSERT INTO enclosures VALUES(2,12,1.73568964216047596929e+09);
INSERT INTO enclosures VALUES(4,13,1.73568964329477596285e+09);
INSERT INTO enclosures VALUES(4,14,1.73568964331921291345e+09);
INSERT INTO enclosures VALUES(5,15,1735689645.16868);
INSERT INTO enclosures VALUES(2,16,1.73568964644718098638e+09);
INSERT INTO enclosures VALUES(6,17,1.73568964765486502652e+09);
INSERT INTO enclosures VALUES(7,21,1.73568965627614593509e+09);
INSERT INTO enclosures VALUES(8,29,1.73568966397982597351e+09);
INSERT INTO enclosures VALUES(9,33,1735689667.71416);
INSERT INTO enclosures VALUES(10,39,1.73568970682103490823e+09);
INSERT INTO enclosures VALUES(11,42,1.73568973050808310508e+09);
INSERT INTO enclosures VALUES(12,47,1.73568974320936608313e+09);
INSERT INTO enclosures VALUES(13,55,1.73568974903182911872e+09);
INSERT INTO enclosures VALUES(14,61,1735689750.20574);
INSERT INTO events VALUES(1,'session.appeared',1,NULL,'{"name": "chief", "role": "chief"}',1.73568962241383695603e+09);
INSERT INTO events VALUES(2,'message.queued',1,NULL,'{"id": "m1", "kind": "operator", "to": "chief", "attributes": {"from": "operator", "role": "operator"}, "excerpt": "Stand by."}',1.7356896224927709102e+09);
INSERT INTO events VALUES(3,'session.launched',1,NULL,'{"name": "chief", "harness": "played", "model": "usual", "resumed": false}',1.73568962328202700613e+09);
INSERT INTO events VALUES(4,'turn.started',1,NULL,'{"turn": "t1"}',1735689623.36449);
INSERT INTO events VALUES(5,'turn.ended',1,NULL,'{"turn": "t1", "outcome": "answered"}',1.73568962367823290821e+09);
INSERT INTO events VALUES(6,'session.answered',1,NULL,'{"name": "chief", "excerpt": "I wait."}',1.73568962376104307179e+09);
INSERT INTO events VALUES(7,'work.paused',NULL,NULL,'{}',1.73568962395088100436e+09);
INSERT INTO events VALUES(8,'work.resumed',NULL,1,'{}',1.73568962478216695785e+09);
INSERT INTO events VALUES(9,'session.appeared',2,1,'{"name": "manager", "role": "manager"}',1.73568962525797295575e+09);
INSERT INTO events VALUES(10,'message.queued',2,1,'{"id": "m2", "kind": "plan", "to": "manager", "attributes": {"from": "hub", "role": "hub", "outcome": "required"}, "excerpt": "The person wants to approve your plan before any Lead starts. Read the code, then call propose_plan with each task that you would delegate: its branch, what it changes, its order, and how it is tested…"}',1.73568962565515804287e+09);
INSERT INTO events VALUES(11,'message.queued',2,1,'{"id": "m3", "kind": "operator", "to": "manager", "attributes": {"from": "operator", "role": "operator"}, "excerpt": "Build the café''s shop."}',1.73568962567312407496e+09);
INSERT INTO events VALUES(12,'policy.denied',2,1,'{"action": "delegate_work", "rules": ["plan-before-work"]}',1735689625.94859);
INSERT INTO events VALUES(13,'tool.call',2,1,'{"tool": "delegate_work", "error": "denied"}',1.73568962596637201304e+09);
INSERT INTO events VALUES(14,'approval.requested',2,1,'{"id": "a1", "kind": "plan", "summary": "Start on this plan of manager''s.\n1. Rewrite all."}',1.73568962608113598828e+09);
INSERT INTO events VALUES(15,'tool.call',2,1,'{"tool": "propose_plan"}',1.73568962608115792277e+09);
INSERT INTO events VALUES(16,'approval.denied',2,1,'{"id": "a1", "kind": "plan", "reason": "Too much."}',1.73568962643083190915e+09);
INSERT INTO events VALUES(17,'message.queued',NULL,1,'{"id": "m4", "kind": "plan", "to": "manager", "attributes": {"from": "hub", "role": "hub", "outcome": "denied"}, "excerpt": "Your plan is not approved. The person said no: \"Too much.\"\nCall propose_plan with one that meets that."}',1.73568962645445108413e+09);
INSERT INTO events VALUES(18,'approval.requested',2,1,'{"id": "a2", "kind": "plan", "summary": "Start on this plan of manager''s.\n1. A cart.\n2. Taxes."}',1.73568962657671093936e+09);
INSERT INTO events VALUES(19,'tool.call',2,1,'{"tool": "propose_plan"}',1.73568962657672595977e+09);
INSERT INTO events VALUES(20,'approval.approved',2,1,'{"id": "a2", "kind": "plan", "reason": null}',1.73568962682120895386e+09);
INSERT INTO events VALUES(21,'message.queued',NULL,1,'{"id": "m5", "kind": "plan", "to": "manager", "attributes": {"from": "hub", "role": "hub", "outcome": "approved"}, "excerpt": "The person has approved your plan. Delegate it as it stands."}',1.73568962685690188403e+09);
INSERT INTO events VALUES(22,'work.delegated',2,1,'{"branch": "logo"}',1.73568962726381206514e+09);
INSERT INTO events VALUES(23,'tool.call',2,1,'{"tool": "delegate_work"}',1735689627.26384);
INSERT INTO events VALUES(24,'session.appeared',3,1,'{"name": "logo", "role": "lead"}',1.73568962752506089205e+09);
INSERT INTO events VALUES(25,'work.started',3,1,'{"branch": "logo", "worktree": "/srv/example/home/worktrees/repo/logo-7c01a2"}',1.73568962752508401878e+09);
INSERT INTO events VALUES(26,'message.queued',3,1,'{"id": "m6", "kind": "task", "to": "logo", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.73568962753022289278e+09);
INSERT INTO events VALUES(27,'session.launched',3,1,'{"name": "logo", "harness": "played", "model": "usual", "resumed": false}',1.73568962805497789382e+09);
INSERT INTO events VALUES(28,'turn.started',3,1,'{"turn": "t2"}',1.73568962812158107756e+09);
INSERT INTO events VALUES(29,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568962829120206829e+09);
INSERT INTO events VALUES(30,'turn.ended',3,1,'{"turn": "t2", "outcome": "answered"}',1.73568962852282595633e+09);
INSERT INTO events VALUES(31,'message.queued',NULL,1,'{"id": "m7", "kind": "result", "to": "manager", "attributes": {"from": "logo", "role": "lead", "session": "s3", "folder": "/srv/example/home/worktrees/repo/logo-7c01a2", "outcome": "done", "branch": "logo", "head": "76fac7ab77c52e6d042855a407562a7240c344ef", "ref": "e1"}, "excerpt": "Done.\n\n--- Measured by the hub in Git ---\n1 commit ahead of origin/main\n  76fac7a Write logo.txt\nChanged files: logo.txt\nUncommitted files: none\nMerges cleanly into origin/main, as that is now (c153ca…"}',1.73568962858162498469e+09);
INSERT INTO events VALUES(32,'integration.queued',NULL,1,'{"branch": "logo"}',1.73568962973381900783e+09);
INSERT INTO events VALUES(33,'tool.call',2,1,'{"tool": "integrate_branch"}',1.73568962975388097758e+09);
INSERT INTO events VALUES(34,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568962984255409243e+09);
INSERT INTO events VALUES(35,'integration.started',NULL,1,'{"branch": "logo", "check": "test ! -e broken.txt", "together": ["logo"]}',1.73568963073332500459e+09);
INSERT INTO events VALUES(36,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568963096152710911e+09);
INSERT INTO events VALUES(37,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568963231340503685e+09);
INSERT INTO events VALUES(38,'message.queued',NULL,1,'{"id": "m8", "kind": "integration", "to": "manager", "attributes": {"from": "hub", "role": "hub", "branch": "logo", "url": "https://github.localhost/acme/shop/pull/1", "outcome": "opened", "head": "76fac7ab77c52e6d042855a407562a7240c344ef"}, "excerpt": "Opened https://github.localhost/acme/shop/pull/1 with logo at 76fac7ab77.\nKeep its worktree. Its Lead hears of failed CI, conflicts and comments, and you of its merge or its closing.\nThe check `test !…"}',1.7356896328856229782e+09);
INSERT INTO events VALUES(39,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568963576127290723e+09);
INSERT INTO events VALUES(40,'message.queued',NULL,1,'{"id": "m9", "kind": "integration", "to": "manager", "attributes": {"from": "hub", "role": "hub", "branch": "logo", "url": "https://github.localhost/acme/shop/pull/1", "outcome": "merged", "head": "76fac7ab77c52e6d042855a407562a7240c344ef"}, "excerpt": "logo is merged into origin/main, which is now at 0b0ac67b41.\nThe check `test ! -e broken.txt` passed on the merged tree."}',1.73568963636972498892e+09);
INSERT INTO events VALUES(41,'work.delegated',2,1,'{"branch": "cart"}',1.73568963676497411722e+09);
INSERT INTO events VALUES(42,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568963676500105861e+09);
INSERT INTO events VALUES(43,'session.appeared',4,1,'{"name": "cart", "role": "lead"}',1.7356896372223289013e+09);
INSERT INTO events VALUES(44,'work.started',4,1,'{"branch": "cart", "worktree": "/srv/example/home/worktrees/repo/cart-a788ca"}',1.73568963722235393518e+09);
INSERT INTO events VALUES(45,'message.queued',4,1,'{"id": "m10", "kind": "task", "to": "cart", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo", "evidence": "e2"}, "excerpt": "Write the cart."}',1.73568963726135897635e+09);
INSERT INTO events VALUES(46,'session.launched',4,1,'{"name": "cart", "harness": "played", "model": "large", "resumed": false}',1.73568963803950691219e+09);
INSERT INTO events VALUES(47,'turn.started',4,1,'{"turn": "t3"}',1.73568963812151598937e+09);
INSERT INTO events VALUES(48,'work.delegated',2,1,'{"branch": "taxes"}',1.73568963850254106518e+09);
INSERT INTO events VALUES(49,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568963850256204606e+09);
INSERT INTO events VALUES(50,'approval.requested',4,1,'{"id": "a3", "kind": "permission", "summary": "cart wants to run: git push"}',1.73568963898906493186e+09);
INSERT INTO events VALUES(51,'approval.denied',4,1,'{"id": "a3", "kind": "permission", "reason": null}',1.73568963939385199546e+09);
INSERT INTO events VALUES(52,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568963979069089886e+09);
INSERT INTO events VALUES(53,'turn.ended',4,1,'{"turn": "t3", "outcome": "answered"}',1.73568964030313205716e+09);
INSERT INTO events VALUES(54,'message.queued',NULL,1,'{"id": "m11", "kind": "result", "to": "manager", "attributes": {"from": "cart", "role": "lead", "session": "s4", "folder": "/srv/example/home/worktrees/repo/cart-a788ca", "outcome": "done", "branch": "cart", "head": "31c015b642186b077fdc1c015f5e982fa8aaada4", "ref": "e3"}, "excerpt": "The cart is written.\n\n--- Measured by the hub in Git ---\n1 commit ahead of main\n  31c015b Write cart.txt\nChanged files: cart.txt\nUncommitted files: none\nMerges cleanly into main, as that is now (c153c…"}',1.73568964049948596959e+09);
INSERT INTO events VALUES(55,'tool.call',2,1,'{"tool": "integrate_branch"}',1.73568964164371895789e+09);
INSERT INTO events VALUES(56,'session.appeared',5,1,'{"name": "review/cart", "role": "agent"}',1735689642.14584);
INSERT INTO events VALUES(57,'message.queued',5,1,'{"id": "m12", "kind": "task", "to": "review/cart", "attributes": {"from": "hub", "role": "hub", "evidence": "e2"}, "excerpt": "Review cart before it merges into main: `git diff c153ca13fe4b...31c015b64218`\nNothing is installed in your folder, so tests may not run there. The project''s check follows your review.\n\n--- What its a…"}',1.73568964216072201727e+09);
INSERT INTO events VALUES(58,'session.launched',5,1,'{"name": "review/cart", "harness": "played", "model": "large", "resumed": false}',1.73568964265960192679e+09);
INSERT INTO events VALUES(59,'turn.started',5,1,'{"turn": "t4"}',1.73568964272228503219e+09);
INSERT INTO events VALUES(60,'turn.ended',5,1,'{"turn": "t4", "outcome": "answered"}',1.73568964302551507952e+09);
INSERT INTO events VALUES(61,'session.vanished',5,1,'{"name": "review/cart", "role": "agent"}',1.73568964313324809074e+09);
INSERT INTO events VALUES(62,'review.ended',NULL,1,'{"branch": "cart", "head": "31c015b642186b077fdc1c015f5e982fa8aaada4", "passed": false}',1.73568964323946809766e+09);
INSERT INTO events VALUES(63,'message.queued',NULL,1,'{"id": "m13", "kind": "integration", "to": "manager", "attributes": {"from": "hub", "role": "hub", "branch": "cart", "outcome": "review_failed", "head": "31c015b642186b077fdc1c015f5e982fa8aaada4", "evidence": "e4"}, "excerpt": "cart at 31c015b642 did not pass its review.\ncart.txt:1 is wrong.\nVERDICT: FAIL\nIts Lead is mending that. Review its next result, and ask again."}',1.73568964329499793048e+09);
INSERT INTO events VALUES(64,'message.queued',4,1,'{"id": "m14", "kind": "integration", "to": "cart", "attributes": {"from": "hub", "role": "hub", "branch": "cart", "outcome": "review_failed", "head": "31c015b642186b077fdc1c015f5e982fa8aaada4", "evidence": "e4"}, "excerpt": "cart at 31c015b642 did not pass its review.\ncart.txt:1 is wrong.\nVERDICT: FAIL\nFix what holds, test, commit and report again. Say which findings you leave, and why."}',1.73568964335377788543e+09);
INSERT INTO events VALUES(65,'turn.started',4,1,'{"turn": "t5"}',1.73568964357455801962e+09);
INSERT INTO events VALUES(66,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568964410657191276e+09);
INSERT INTO events VALUES(67,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568964448245692251e+09);
INSERT INTO events VALUES(68,'turn.ended',4,1,'{"turn": "t5", "outcome": "answered"}',1.73568964506344509124e+09);
INSERT INTO events VALUES(69,'message.queued',NULL,1,'{"id": "m15", "kind": "result", "to": "manager", "attributes": {"from": "cart", "role": "lead", "session": "s4", "folder": "/srv/example/home/worktrees/repo/cart-a788ca", "outcome": "done", "branch": "cart", "head": "220a58a9252fe41ac990e796554b56f3acd88e15", "ref": "e5"}, "excerpt": "The cart is written.\n\n--- Measured by the hub in Git ---\n2 commits ahead of main\n  31c015b Write cart.txt\n  220a58a Write cart.txt\nChanged files: cart.txt\nUncommitted files: none\nMerges cleanly into m…"}',1.73568964516903710367e+09);
INSERT INTO events VALUES(70,'tool.call',2,1,'{"tool": "integrate_branch"}',1.73568964600096297271e+09);
INSERT INTO events VALUES(71,'session.appeared',6,1,'{"name": "review/cart", "role": "agent"}',1.73568964643343496322e+09);
INSERT INTO events VALUES(72,'message.queued',6,1,'{"id": "m16", "kind": "task", "to": "review/cart", "attributes": {"from": "hub", "role": "hub", "evidence": "e2"}, "excerpt": "Review cart before it merges into main: `git diff c153ca13fe4b...220a58a9252f`\nNothing is installed in your folder, so tests may not run there. The project''s check follows your review.\n\n--- What its a…"}',1.7356896464476149082e+09);
INSERT INTO events VALUES(73,'session.launched',6,1,'{"name": "review/cart", "harness": "played", "model": "large", "resumed": false}',1.7356896470067451e+09);
INSERT INTO events VALUES(74,'turn.started',6,1,'{"turn": "t6"}',1.73568964708978796e+09);
INSERT INTO events VALUES(75,'turn.ended',6,1,'{"turn": "t6", "outcome": "answered"}',1.73568964736543703076e+09);
INSERT INTO events VALUES(76,'session.vanished',6,1,'{"name": "review/cart", "role": "agent"}',1.73568964747866511348e+09);
INSERT INTO events VALUES(77,'review.ended',NULL,1,'{"branch": "cart", "head": "220a58a9252fe41ac990e796554b56f3acd88e15", "passed": true}',1735689647.6324);
INSERT INTO events VALUES(78,'message.queued',4,1,'{"id": "m17", "kind": "note", "to": "cart", "attributes": {"from": "hub", "role": "hub", "evidence": "e6"}, "excerpt": "220a58a925 has passed its review, and needs nothing from you. The reviewer said:\nVERDICT: PASS"}',1.73568964765518593791e+09);
INSERT INTO events VALUES(79,'approval.requested',2,1,'{"id": "a4", "kind": "integrate", "summary": "Merge cart at 220a58a925 into main.\n2 commits, changing cart.txt\nCheck: test ! -e broken.txt\nA reviewer has passed it:\nVERDICT: PASS"}',1.73568964778074193004e+09);
INSERT INTO events VALUES(80,'approval.approved',2,1,'{"id": "a4", "kind": "integrate", "reason": null}',1.73568964886909604073e+09);
INSERT INTO events VALUES(81,'integration.queued',NULL,1,'{"branch": "cart"}',1.7356896489406480789e+09);
INSERT INTO events VALUES(82,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568964942804598809e+09);
INSERT INTO events VALUES(83,'integration.started',NULL,1,'{"branch": "cart", "check": "test ! -e broken.txt", "together": ["cart"]}',1.73568965037242293352e+09);
INSERT INTO events VALUES(84,'tool.call',2,1,'{"tool": "wait_for_messages"}',1735689650.62365);
INSERT INTO events VALUES(85,'work.dependency_met',NULL,1,'{"branch": "taxes", "merged": "cart"}',1.73568965155915093424e+09);
INSERT INTO events VALUES(86,'message.queued',NULL,1,'{"id": "m18", "kind": "integration", "to": "manager", "attributes": {"from": "hub", "role": "hub", "branch": "cart", "outcome": "merged", "head": "220a58a9252fe41ac990e796554b56f3acd88e15"}, "excerpt": "cart is merged into main, which is now at ae3bf6ff5f.\nThe check `test ! -e broken.txt` passed on the merged tree."}',1.73568965157851409913e+09);
INSERT INTO events VALUES(87,'session.appeared',7,1,'{"name": "taxes", "role": "lead"}',1.73568965208602190011e+09);
INSERT INTO events VALUES(88,'work.started',7,1,'{"branch": "taxes", "worktree": "/srv/example/home/worktrees/repo/taxes-2cd000"}',1.73568965208604502684e+09);
INSERT INTO events VALUES(89,'message.queued',7,1,'{"id": "m19", "kind": "task", "to": "taxes", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Add taxes."}',1.73568965210621500017e+09);
INSERT INTO events VALUES(90,'session.launched',7,1,'{"name": "taxes", "harness": "played", "model": "usual", "resumed": false}',1.73568965267024302484e+09);
INSERT INTO events VALUES(91,'turn.started',7,1,'{"turn": "t7"}',1.73568965275262689596e+09);
INSERT INTO events VALUES(92,'approval.requested',2,1,'{"id": "a5", "kind": "remove_worktree", "summary": "Remove the worktree of cart (merged into main). The branch stays.\nFolder: /srv/example/home/worktrees/repo/cart-a788ca"}',1.73568965350487589838e+09);
INSERT INTO events VALUES(93,'tool.call',2,1,'{"tool": "remove_worktree"}',1.73568965350488901141e+09);
INSERT INTO events VALUES(94,'approval.approved',2,1,'{"id": "a5", "kind": "remove_worktree", "reason": null}',1.73568965390877509111e+09);
INSERT INTO events VALUES(95,'session.paused',4,1,'{"name": "cart", "cause": "stopped", "reason": null}',1.7356896543967978954e+09);
INSERT INTO events VALUES(96,'session.vanished',4,1,'{"name": "cart", "role": "lead"}',1.73568965549561595915e+09);
INSERT INTO events VALUES(97,'work.retired',NULL,1,'{"branch": "cart"}',1.73568965549876403804e+09);
INSERT INTO events VALUES(98,'message.queued',NULL,1,'{"id": "m20", "kind": "removal", "to": "manager", "attributes": {"from": "hub", "role": "hub", "branch": "cart", "outcome": "removed"}, "excerpt": "The worktree of cart is removed. The branch stays."}',1.73568965551376199721e+09);
INSERT INTO events VALUES(99,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568965573872303963e+09);
INSERT INTO events VALUES(100,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568965592831397056e+09);
INSERT INTO events VALUES(101,'turn.ended',7,1,'{"turn": "t7", "outcome": "answered"}',1.73568965618182301517e+09);
INSERT INTO events VALUES(102,'message.queued',NULL,1,'{"id": "m21", "kind": "result", "to": "manager", "attributes": {"from": "taxes", "role": "lead", "session": "s7", "folder": "/srv/example/home/worktrees/repo/taxes-2cd000", "outcome": "done", "branch": "taxes", "head": "96a13693043cdf94cdb051f694880a57a2626fbd", "ref": "e7"}, "excerpt": "Done.\n\n--- Measured by the hub in Git ---\n1 commit ahead of main\n  96a1369 Write broken.txt\nChanged files: broken.txt\nUncommitted files: none\nMerges cleanly into main, as that is now (ae3bf6ff5f).\nTo …"}',1.73568965627685189252e+09);
INSERT INTO events VALUES(103,'approval.requested',2,1,'{"id": "a6", "kind": "integrate", "summary": "Merge taxes at 96a1369304 into main.\n1 commit, changing broken.txt\nCheck: test ! -e broken.txt"}',1735689656.86385);
INSERT INTO events VALUES(104,'tool.call',2,1,'{"tool": "integrate_branch"}',1.73568965686528205866e+09);
INSERT INTO events VALUES(105,'approval.approved',2,1,'{"id": "a6", "kind": "integrate", "reason": null}',1.73568965717030501368e+09);
INSERT INTO events VALUES(106,'integration.queued',NULL,1,'{"branch": "taxes"}',1.73568965719086503981e+09);
INSERT INTO events VALUES(107,'integration.started',NULL,1,'{"branch": "taxes", "check": "test ! -e broken.txt", "together": ["taxes"]}',1.73568965830698609354e+09);
INSERT INTO events VALUES(108,'message.queued',NULL,1,'{"id": "m22", "kind": "integration", "to": "manager", "attributes": {"from": "hub", "role": "hub", "branch": "taxes", "outcome": "check_failed", "head": "96a13693043cdf94cdb051f694880a57a2626fbd"}, "excerpt": "With taxes merged into main, the check `test ! -e broken.txt` exited with status 1.\nIts Lead is mending that. Review its next result, and ask again."}',1.7356896595005829334e+09);
INSERT INTO events VALUES(109,'message.queued',7,1,'{"id": "m23", "kind": "integration", "to": "taxes", "attributes": {"from": "hub", "role": "hub", "branch": "taxes", "outcome": "check_failed", "head": "96a13693043cdf94cdb051f694880a57a2626fbd"}, "excerpt": "With taxes merged into main, the check `test ! -e broken.txt` exited with status 1.\nRun `git merge main`, which may have moved. Then fix this, test, commit and report again."}',1.7356896595242359638e+09);
INSERT INTO events VALUES(110,'turn.started',7,1,'{"turn": "t8"}',1.73568965956120896346e+09);
INSERT INTO events VALUES(111,'turn.ended',7,1,'{"turn": "t8", "outcome": "cut"}',1.73568965969088888174e+09);
INSERT INTO events VALUES(112,'session.paused',7,1,'{"name": "taxes", "cause": "stopped", "reason": null}',1.73568965971830391887e+09);
INSERT INTO events VALUES(113,'tool.call',2,1,'{"tool": "stop_lead"}',1.7356896597183248997e+09);
INSERT INTO events VALUES(114,'work.delegated',2,1,'{"branch": "receipts"}',1.73568966043058800692e+09);
INSERT INTO events VALUES(115,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568966043062806125e+09);
INSERT INTO events VALUES(116,'session.appeared',8,1,'{"name": "sleuth", "role": "lead"}',1.73568966094076299663e+09);
INSERT INTO events VALUES(117,'message.queued',8,1,'{"id": "m24", "kind": "operator", "to": "sleuth", "attributes": {"from": "operator", "role": "operator"}, "excerpt": "Stand by."}',1.73568966094229388237e+09);
INSERT INTO events VALUES(118,'session.launched',8,1,'{"name": "sleuth", "harness": "played", "model": "usual", "resumed": false}',1.73568966128920507433e+09);
INSERT INTO events VALUES(119,'turn.started',8,1,'{"turn": "t9"}',1.73568966137680792813e+09);
INSERT INTO events VALUES(120,'turn.ended',8,1,'{"turn": "t9", "outcome": "answered"}',1.73568966173663091659e+09);
INSERT INTO events VALUES(121,'session.answered',8,1,'{"name": "sleuth", "excerpt": "I wait."}',1.73568966177737188339e+09);
INSERT INTO events VALUES(122,'session.appeared',9,1,'{"name": "careful", "role": "lead"}',1.73568966244089388844e+09);
INSERT INTO events VALUES(123,'session.appeared',10,1,'{"name": "eager", "role": "lead"}',1.73568966270020508769e+09);
INSERT INTO events VALUES(124,'message.held',9,1,'{"id": "m25", "kind": "message", "to": "careful", "attributes": {"from": "eager", "role": "lead", "session": "s10", "folder": "/srv/example/repo"}, "excerpt": "Have you a minute?"}',1735689662.85219);
INSERT INTO events VALUES(125,'approval.requested',10,1,'{"id": "a7", "kind": "message", "summary": "eager wants to send careful this message. careful holds what peers send it.\nHave you a minute?"}',1.73568966287765288347e+09);
INSERT INTO events VALUES(126,'tool.call',10,1,'{"tool": "message_peer"}',1.73568966287766408918e+09);
INSERT INTO events VALUES(127,'approval.denied',10,1,'{"id": "a7", "kind": "message", "reason": "Not today."}',1.73568966315704607968e+09);
INSERT INTO events VALUES(128,'message.queued',10,1,'{"id": "m26", "kind": "message-status", "to": "eager", "attributes": {"from": "hub", "role": "hub", "outcome": "refused", "about": "m25"}, "excerpt": "Your message m25 to careful was not delivered. The person said no: \"Not today.\" That is final."}',1.7356896632466740608e+09);
INSERT INTO events VALUES(129,'message.queued',8,1,'{"id": "m27", "kind": "note", "to": "sleuth", "attributes": {"from": "careful", "role": "lead", "session": "s9", "folder": "/srv/example/repo"}, "excerpt": "Knows the slow test."}',1.73568966340539288517e+09);
INSERT INTO events VALUES(130,'session.noted',8,1,'{"name": "sleuth", "by": "careful", "note": "Knows the slow test."}',1.73568966342972588537e+09);
INSERT INTO events VALUES(131,'tool.call',9,1,'{"tool": "leave_note"}',1.73568966342974400525e+09);
INSERT INTO events VALUES(132,'message.queued',8,1,'{"id": "m28", "kind": "message", "to": "sleuth", "attributes": {"from": "careful", "role": "lead", "session": "s9", "folder": "/srv/example/repo"}, "excerpt": "Which test is slow?"}',1.7356896636223471164e+09);
INSERT INTO events VALUES(133,'tool.call',9,1,'{"tool": "message_peer"}',1735689663.64718);
INSERT INTO events VALUES(134,'turn.started',8,1,'{"turn": "t10"}',1.73568966368664789196e+09);
INSERT INTO events VALUES(135,'message.held',9,1,'{"id": "m29", "kind": "message", "to": "careful", "attributes": {"from": "sleuth", "role": "lead", "session": "s8", "folder": "/srv/example/repo", "evidence": "e8"}, "excerpt": "test_cart.py is."}',1.7356896639802339077e+09);
INSERT INTO events VALUES(136,'approval.requested',8,1,'{"id": "a8", "kind": "message", "summary": "sleuth wants to send careful this message. careful holds what peers send it.\nFiles: notes.txt\ntest_cart.py is."}',1.73568966398238897323e+09);
INSERT INTO events VALUES(137,'tool.call',8,1,'{"tool": "message_peer"}',1.73568966398239707947e+09);
INSERT INTO events VALUES(138,'turn.ended',8,1,'{"turn": "t10", "outcome": "answered"}',1.73568966459763789175e+09);
INSERT INTO events VALUES(139,'message.queued',9,1,'{"id": "m30", "kind": "session-status", "to": "careful", "attributes": {"from": "sleuth", "role": "lead", "session": "s8", "folder": "/srv/example/repo", "outcome": "idle"}, "excerpt": "sleuth is idle now."}',1.73568966472181892396e+09);
INSERT INTO events VALUES(140,'session.answered',8,1,'{"name": "sleuth", "excerpt": "I wait."}',1.73568966476154804227e+09);
INSERT INTO events VALUES(141,'message.queued',1,NULL,'{"id": "m31", "kind": "operator", "to": "chief", "attributes": {"from": "operator", "role": "operator"}, "excerpt": "How is the shop?"}',1.73568966506251096725e+09);
INSERT INTO events VALUES(142,'work.delegated',2,1,'{"branch": "search"}',1.73568966542534089091e+09);
INSERT INTO events VALUES(143,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568966542535495752e+09);
INSERT INTO events VALUES(144,'session.appeared',11,1,'{"name": "search", "role": "lead"}',1735689665.80765);
INSERT INTO events VALUES(145,'work.started',11,1,'{"branch": "search", "worktree": "/srv/example/home/worktrees/repo/search-a7f2cf"}',1.73568966580767893798e+09);
INSERT INTO events VALUES(146,'message.queued',11,1,'{"id": "m32", "kind": "task", "to": "search", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.73568966582817101476e+09);
INSERT INTO events VALUES(147,'session.launched',11,1,'{"name": "search", "harness": "played", "model": "claude-sonnet-4-5", "resumed": false}',1.73568966648192310334e+09);
INSERT INTO events VALUES(148,'turn.started',11,1,'{"turn": "t11"}',1.73568966654638195037e+09);
INSERT INTO events VALUES(149,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568966685417389872e+09);
INSERT INTO events VALUES(150,'turn.ended',11,1,'{"turn": "t11", "outcome": "answered"}',1.73568966766994309423e+09);
INSERT INTO events VALUES(151,'message.queued',NULL,1,'{"id": "m33", "kind": "result", "to": "manager", "attributes": {"from": "search", "role": "lead", "session": "s11", "folder": "/srv/example/home/worktrees/repo/search-a7f2cf", "outcome": "done", "branch": "search", "head": "8e6858c0e58634417f396b0fba79b3fd48c646c1", "ref": "e9"}, "excerpt": "Done.\n\n--- Measured by the hub in Git ---\n1 commit ahead of main\n  8e6858c Write search.txt\nChanged files: search.txt\nUncommitted files: none\nMerges cleanly into main, as that is now (ae3bf6ff5f).\nTo …"}',1.73568966771436500543e+09);
INSERT INTO events VALUES(152,'session.parked',11,1,'{"name": "search"}',1.73568966796148300164e+09);
INSERT INTO events VALUES(153,'approval.requested',2,1,'{"id": "a9", "kind": "integrate", "summary": "Merge search at 8e6858c0e5 into main.\n1 commit, changing search.txt\nCheck: test ! -e broken.txt"}',1.73568966888071107867e+09);
INSERT INTO events VALUES(154,'tool.call',2,1,'{"tool": "integrate_branch"}',1.73568966888215088844e+09);
INSERT INTO events VALUES(155,'work.delegated',2,1,'{"branch": "coupons"}',1.7356896700069429874e+09);
INSERT INTO events VALUES(156,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568967000696110724e+09);
INSERT INTO events VALUES(157,'session.appeared',12,1,'{"name": "coupons", "role": "lead"}',1735689670.47097);
INSERT INTO events VALUES(158,'work.started',12,1,'{"branch": "coupons", "worktree": "/srv/example/home/worktrees/repo/coupons-c4a25a"}',1.73568967047100305555e+09);
INSERT INTO events VALUES(159,'message.queued',12,1,'{"id": "m34", "kind": "task", "to": "coupons", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.73568967050786709784e+09);
INSERT INTO events VALUES(160,'session.launched',12,1,'{"name": "coupons", "harness": "played", "model": "usual", "resumed": false}',1.73568967120388507842e+09);
INSERT INTO events VALUES(161,'turn.started',12,1,'{"turn": "t12"}',1.73568967128842592236e+09);
INSERT INTO events VALUES(162,'turn.ended',12,1,'{"turn": "t12", "outcome": "lost"}',1.73568967298962497716e+09);
INSERT INTO events VALUES(163,'session.launched',12,1,'{"name": "coupons", "harness": "played", "model": "usual", "resumed": true}',1.73568967579062700271e+09);
INSERT INTO events VALUES(164,'turn.started',12,1,'{"turn": "t13"}',1.73568967593342399595e+09);
INSERT INTO events VALUES(165,'work.resumed',NULL,2,'{}',1.73568967730123591424e+09);
INSERT INTO events VALUES(166,'session.appeared',13,2,'{"name": "editor", "role": "manager"}',1.73568967785266399387e+09);
INSERT INTO events VALUES(167,'message.queued',13,2,'{"id": "m35", "kind": "operator", "to": "editor", "attributes": {"from": "operator", "role": "operator"}, "excerpt": "Stand by."}',1.73568967790659499164e+09);
INSERT INTO events VALUES(168,'session.launched',13,2,'{"name": "editor", "harness": "played", "model": "usual", "resumed": false}',1.73568967835874199867e+09);
INSERT INTO events VALUES(169,'turn.started',13,2,'{"turn": "t14"}',1.73568967842786192894e+09);
INSERT INTO events VALUES(170,'work.delegated',13,2,'{"branch": "feed"}',1.73568967884943509104e+09);
INSERT INTO events VALUES(171,'tool.call',13,2,'{"tool": "delegate_work"}',1735689678.84946);
INSERT INTO events VALUES(172,'session.appeared',14,2,'{"name": "feed", "role": "lead"}',1.7356896791738650799e+09);
INSERT INTO events VALUES(173,'work.started',14,2,'{"branch": "feed", "worktree": "/srv/example/home/worktrees/blog/feed-ca022c"}',1735689679.1739);
INSERT INTO events VALUES(174,'message.queued',14,2,'{"id": "m36", "kind": "task", "to": "feed", "attributes": {"from": "editor", "role": "manager", "session": "s13", "folder": "/srv/example/blog"}, "excerpt": "Do the work."}',1.73568967920065498353e+09);
INSERT INTO events VALUES(175,'session.launched',14,2,'{"name": "feed", "harness": "played", "model": "usual", "resumed": false}',1.73568967981965589526e+09);
INSERT INTO events VALUES(176,'turn.started',14,2,'{"turn": "t15"}',1.73568967989223909382e+09);
INSERT INTO events VALUES(177,'turn.ended',14,2,'{"turn": "t15", "outcome": "lost"}',1.73568968123034191126e+09);
INSERT INTO events VALUES(178,'session.paused',14,2,'{"name": "feed", "cause": "budget", "reason": "The project has spent $51.00 in all, and `limits.project_usd` is 50. The person can raise that, and then run `herdsman resume`."}',1735689681.34798);
INSERT INTO events VALUES(179,'session.over_budget',14,2,'{"name": "feed", "reason": "The project has spent $51.00 in all, and `limits.project_usd` is 50. The person can raise that, and then run `herdsman resume`."}',1.73568968134799194334e+09);
INSERT INTO events VALUES(180,'message.queued',NULL,2,'{"id": "m37", "kind": "session-status", "to": "manager", "attributes": {"from": "feed", "role": "lead", "session": "s14", "folder": "/srv/example/home/worktrees/blog/feed-ca022c", "outcome": "over_budget", "branch": "feed"}, "excerpt": "feed is paused, with all that it has done kept. The project has spent $51.00 in all, and `limits.project_usd` is 50. The person can raise that, and then run `herdsman resume`. Do not start the same wo…"}',1.73568968136303806307e+09);
INSERT INTO events VALUES(181,'work.paused',NULL,2,'{}',1.7356896821551380158e+09);
INSERT INTO events VALUES(182,'turn.ended',13,2,'{"turn": "t14", "outcome": "lost"}',1.73568968343232703211e+09);
INSERT INTO events VALUES(183,'work.delegated',2,1,'{"branch": "stock"}',1.73568968796938109398e+09);
INSERT INTO events VALUES(184,'tool.call',2,1,'{"tool": "delegate_work"}',1735689687.96939);
INSERT INTO events VALUES(185,'session.appeared',15,1,'{"name": "stock", "role": "lead"}',1.73568968828274798393e+09);
INSERT INTO events VALUES(186,'work.started',15,1,'{"branch": "stock", "worktree": "repo/stock-d24fde-w8-0"}',1.73568968828278207775e+09);
INSERT INTO events VALUES(187,'message.queued',15,1,'{"id": "m38", "kind": "task", "to": "stock", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.73568968832591199874e+09);
INSERT INTO events VALUES(188,'work.placed',NULL,1,'{"branch": "stock", "machine": "north-40cf", "worktree": "/srv/example/cluster/north/herdsman/worktrees/repo/stock-d24fde-w8-1", "left": null}',1.73568969784982490541e+09);
INSERT INTO events VALUES(189,'session.launched',15,1,'{"name": "stock", "harness": "played", "model": "usual", "resumed": false}',1.73568970472460794448e+09);
INSERT INTO events VALUES(190,'turn.started',15,1,'{"turn": "t16"}',1.73568970477455711363e+09);
INSERT INTO events VALUES(191,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568970537291502945e+09);
INSERT INTO events VALUES(192,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568970652816200253e+09);
INSERT INTO events VALUES(193,'turn.ended',15,1,'{"turn": "t16", "outcome": "answered"}',1735689706.70082);
INSERT INTO events VALUES(194,'message.queued',NULL,1,'{"id": "m39", "kind": "result", "to": "manager", "attributes": {"from": "stock", "role": "lead", "session": "s15", "folder": "/srv/example/cluster/north/herdsman/worktrees/repo/stock-d24fde-w8-1", "outcome": "done", "branch": "stock", "head": "e043db36b506ff2a38582349e8962771849d4103", "ref": "e10"}, "excerpt": "Done.\n\n--- Measured by the hub in Git ---\n1 commit ahead of main\n  e043db3 Write stock.txt\nChanged files: stock.txt\nUncommitted files: none\nMerges cleanly into main, as that is now (ae3bf6ff5f).\nTo re…"}',1.73568970682176589971e+09);
INSERT INTO events VALUES(195,'tool.call',2,1,'{"tool": "resume_work"}',1.73568970720484495157e+09);
INSERT INTO events VALUES(196,'message.queued',15,1,'{"id": "m40", "kind": "instruction", "to": "stock", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Count it again."}',1.73568970734635400765e+09);
INSERT INTO events VALUES(197,'turn.started',15,1,'{"turn": "t17"}',1.73568970740447306626e+09);
INSERT INTO events VALUES(198,'work.delegated',2,1,'{"branch": "audit"}',1.73568971193822908401e+09);
INSERT INTO events VALUES(199,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568971193825292587e+09);
INSERT INTO events VALUES(200,'session.appeared',16,1,'{"name": "audit", "role": "lead"}',1.73568971215748405452e+09);
INSERT INTO events VALUES(201,'work.started',16,1,'{"branch": "audit", "worktree": "repo/audit-d24fde-w9-0"}',1.7356897121575050354e+09);
INSERT INTO events VALUES(202,'message.queued',16,1,'{"id": "m41", "kind": "task", "to": "audit", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.73568971217967891692e+09);
INSERT INTO events VALUES(203,'cluster.awaited',16,1,'{"name": "audit", "reason": "waits for a slot, as all in the cluster are taken"}',1.73568971227472400664e+09);
INSERT INTO events VALUES(204,'work.placed',NULL,1,'{"branch": "audit", "machine": "south-6fff", "worktree": "/srv/example/cluster/south/herdsman/worktrees/repo/audit-d24fde-w9-1", "left": null}',1.73568972097413706779e+09);
INSERT INTO events VALUES(205,'session.launched',16,1,'{"name": "audit", "harness": "played", "model": "usual", "resumed": false}',1.73568972937775897972e+09);
INSERT INTO events VALUES(206,'turn.started',16,1,'{"turn": "t18"}',1.73568972943345499037e+09);
INSERT INTO events VALUES(207,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568972979360294341e+09);
INSERT INTO events VALUES(208,'turn.ended',16,1,'{"turn": "t18", "outcome": "answered"}',1.73568973046901607517e+09);
INSERT INTO events VALUES(209,'message.queued',NULL,1,'{"id": "m42", "kind": "result", "to": "manager", "attributes": {"from": "audit", "role": "lead", "session": "s16", "folder": "/srv/example/cluster/south/herdsman/worktrees/repo/audit-d24fde-w9-1", "outcome": "done", "branch": "audit", "head": "db2c03630bb7f60e6f02abdf02dbc7068b73c6e2", "ref": "e11"}, "excerpt": "Done.\n\n--- Measured by the hub in Git ---\n1 commit ahead of main\n  db2c036 Write audit.txt\nChanged files: audit.txt\nUncommitted files: none\nMerges cleanly into main, as that is now (ae3bf6ff5f).\nTo re…"}',1.73568973050863909713e+09);
INSERT INTO events VALUES(210,'turn.ended',15,1,'{"turn": "t17", "outcome": "lost"}',1.73568973143462395667e+09);
INSERT INTO events VALUES(211,'cluster.awaited',15,1,'{"name": "stock", "reason": "waits. The machine north-40cf is away. After 10 s of that, its work goes on elsewhere."}',1.73568973148605895043e+09);
INSERT INTO events VALUES(212,'cluster.awaited',15,1,'{"name": "stock", "reason": "waits for a slot, as all in the cluster are taken"}',1735689740.83477);
INSERT INTO events VALUES(213,'session.parked',16,1,'{"name": "audit"}',1.73568974085393810274e+09);
INSERT INTO events VALUES(214,'work.placed',NULL,1,'{"branch": "stock", "machine": "south-6fff", "worktree": "/srv/example/cluster/south/herdsman/worktrees/repo/stock-d24fde-w8-2", "left": {"machine": "north-40cf", "worktree": "/srv/example/cluster/north/herdsman/worktrees/repo/stock-d24fde-w8-1"}}',1.73568974168484091761e+09);
INSERT INTO events VALUES(215,'message.queued',NULL,1,'{"id": "m43", "kind": "note", "to": "manager", "attributes": {"from": "hub", "role": "hub"}, "excerpt": "The worktree of stock was cut again from its last saved state. Whatever was not saved is only in /srv/example/cluster/north/herdsman/worktrees/repo/stock-d24fde-w8-1, on north-40cf."}',1.73568974169334793097e+09);
INSERT INTO events VALUES(216,'message.queued',15,1,'{"id": "m44", "kind": "note", "to": "stock", "attributes": {"from": "hub", "role": "hub"}, "excerpt": "The machine that you worked on is gone, and your folder is now /srv/example/cluster/south/herdsman/worktrees/repo/stock-d24fde-w8-2. It has the commits and the uncommitted files that were last sav…"}',1.73568974170105910304e+09);
INSERT INTO events VALUES(217,'session.launched',15,1,'{"name": "stock", "harness": "played", "model": "usual", "resumed": false}',1.7356897418824269771e+09);
INSERT INTO events VALUES(218,'turn.started',15,1,'{"turn": "t19"}',1.7356897419170351028e+09);
INSERT INTO events VALUES(219,'tool.call',2,1,'{"tool": "resume_work"}',1.7356897421069960594e+09);
INSERT INTO events VALUES(220,'message.queued',16,1,'{"id": "m45", "kind": "instruction", "to": "audit", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Look again."}',1.73568974217259597778e+09);
INSERT INTO events VALUES(221,'cluster.awaited',16,1,'{"name": "audit", "reason": "waits for a slot on south-6fff, where its worktree is"}',1.73568974224054789544e+09);
INSERT INTO events VALUES(222,'work.delegated',2,1,'{"branch": "login"}',1.73568974256260204311e+09);
INSERT INTO events VALUES(223,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568974256261301034e+09);
INSERT INTO events VALUES(224,'session.appeared',17,1,'{"name": "login", "role": "lead"}',1.73568974270984196662e+09);
INSERT INTO events VALUES(225,'work.started',17,1,'{"branch": "login", "worktree": "/srv/example/home/worktrees/repo/login-dcc6df"}',1.73568974270986890792e+09);
INSERT INTO events VALUES(226,'message.queued',17,1,'{"id": "m46", "kind": "task", "to": "login", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.73568974272103190422e+09);
INSERT INTO events VALUES(227,'session.launched',17,1,'{"name": "login", "harness": "played", "model": "usual", "resumed": false}',1.73568974296426892277e+09);
INSERT INTO events VALUES(228,'turn.started',17,1,'{"turn": "t20"}',1735689742.99739);
INSERT INTO events VALUES(229,'tool.call',2,1,'{"tool": "wait_for_messages"}',1.73568974305821394923e+09);
INSERT INTO events VALUES(230,'turn.ended',17,1,'{"turn": "t20", "outcome": "failed"}',1.73568974317825603487e+09);
INSERT INTO events VALUES(231,'session.paused',17,1,'{"name": "login", "cause": "failed", "reason": "The harness `played` needs the person to log in: Authentication required. Log in with that program itself, or correct its API key and run `herdsman hub stop`. `herdsman doctor` checks it."}',1.73568974319609308247e+09);
INSERT INTO events VALUES(232,'message.queued',NULL,1,'{"id": "m47", "kind": "result", "to": "manager", "attributes": {"from": "login", "role": "lead", "session": "s17", "folder": "/srv/example/home/worktrees/repo/login-dcc6df", "outcome": "failed", "branch": "login", "head": "ae3bf6ff5faefe4fa63d4b253e51e2db84292f11", "ref": "e12"}, "excerpt": "The harness `played` needs the person to log in: Authentication required. Log in with that program itself, or correct its API key and run `herdsman hub stop`. `herdsman doctor` checks it.\nThe work is …"}',1.73568974320968103406e+09);
INSERT INTO events VALUES(233,'work.delegated',2,1,'{"branch": "refunds"}',1.73568974376471495623e+09);
INSERT INTO events VALUES(234,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568974376472711564e+09);
INSERT INTO events VALUES(235,'session.appeared',18,1,'{"name": "refunds", "role": "lead"}',1.7356897439646859169e+09);
INSERT INTO events VALUES(236,'work.started',18,1,'{"branch": "refunds", "worktree": "/srv/example/home/worktrees/repo/refunds-98f253"}',1.73568974396471095082e+09);
INSERT INTO events VALUES(237,'message.queued',18,1,'{"id": "m48", "kind": "task", "to": "refunds", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.73568974396668100354e+09);
INSERT INTO events VALUES(238,'session.launched',18,1,'{"name": "refunds", "harness": "scarce", "model": "usual", "resumed": false}',1.73568974425856804846e+09);
INSERT INTO events VALUES(239,'turn.started',18,1,'{"turn": "t21"}',1.73568974429053807261e+09);
INSERT INTO events VALUES(240,'quota.reached',NULL,NULL,'{"account": "scarce", "seconds": 60, "reason": "The harness `scarce` hit a rate limit: Slow down."}',1735689744.31625);
INSERT INTO events VALUES(241,'turn.ended',18,1,'{"turn": "t21", "outcome": "failed"}',1.73568974432356691356e+09);
INSERT INTO events VALUES(242,'session.moved',18,1,'{"name": "refunds", "harness": "spare", "reason": "The harness `scarce` hit a rate limit: Slow down."}',1.735689744349656105e+09);
INSERT INTO events VALUES(243,'session.launched',18,1,'{"name": "refunds", "harness": "spare", "model": "small", "resumed": false}',1.73568974467034101488e+09);
INSERT INTO events VALUES(244,'turn.started',18,1,'{"turn": "t22"}',1.73568974470074105257e+09);
INSERT INTO events VALUES(245,'turn.ended',18,1,'{"turn": "t22", "outcome": "failed"}',1.73568974491080498696e+09);
INSERT INTO events VALUES(246,'session.moved',18,1,'{"name": "refunds", "harness": null, "reason": "The harness `spare` needs the person to log in: It broke. Log in with that program itself, or correct its API key and run `herdsman hub stop`. `herdsman doctor` checks it."}',1.73568974493501591684e+09);
INSERT INTO events VALUES(247,'session.stalled',18,1,'{"name": "refunds", "reason": "The harness `scarce` hit a rate limit: Slow down. All sessions on `scarce` wait, and go on by themselves when that lifts. Nothing is lost."}',1.73568974533583498002e+09);
INSERT INTO events VALUES(248,'message.queued',NULL,1,'{"id": "m49", "kind": "session-status", "to": "manager", "attributes": {"from": "refunds", "role": "lead", "session": "s18", "folder": "/srv/example/home/worktrees/repo/refunds-98f253", "outcome": "stalled", "branch": "refunds"}, "excerpt": "The hub reports that refunds is held up. The harness `scarce` hit a rate limit: Slow down. All sessions on `scarce` wait, and go on by themselves when that lifts. Nothing is lost."}',1.73568974533832597736e+09);
INSERT INTO events VALUES(249,'work.delegated',2,1,'{"branch": "shipping"}',1.73568974559420299529e+09);
INSERT INTO events VALUES(250,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568974559421491618e+09);
INSERT INTO events VALUES(251,'session.appeared',19,1,'{"name": "shipping", "role": "lead"}',1.7356897457674629688e+09);
INSERT INTO events VALUES(252,'work.started',19,1,'{"branch": "shipping", "worktree": "/srv/example/home/worktrees/repo/shipping-ad43a7"}',1.7356897457674920559e+09);
INSERT INTO events VALUES(253,'message.queued',19,1,'{"id": "m50", "kind": "task", "to": "shipping", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Ship."}',1.73568974577020788191e+09);
INSERT INTO events VALUES(254,'session.moved',19,1,'{"name": "shipping", "harness": "spare", "reason": "The harness `scarce` hit a rate limit: Slow down."}',1.73568974584853196146e+09);
INSERT INTO events VALUES(255,'session.launched',19,1,'{"name": "shipping", "harness": "spare", "model": "small", "resumed": false}',1.7356897461211988926e+09);
INSERT INTO events VALUES(256,'turn.started',19,1,'{"turn": "t23"}',1.73568974615429401399e+09);
INSERT INTO events VALUES(257,'work.delegated',2,1,'{"branch": "reports"}',1735689746.30717);
INSERT INTO events VALUES(258,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568974630718493457e+09);
INSERT INTO events VALUES(259,'session.appeared',20,1,'{"name": "reports", "role": "lead"}',1.7356897464448509216e+09);
INSERT INTO events VALUES(260,'work.started',20,1,'{"branch": "reports", "worktree": "/srv/example/home/worktrees/repo/reports-1716a8"}',1.73568974644487309449e+09);
INSERT INTO events VALUES(261,'message.queued',20,1,'{"id": "m51", "kind": "task", "to": "reports", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.7356897464527909756e+09);
INSERT INTO events VALUES(262,'session.launched',20,1,'{"name": "reports", "harness": "played", "model": "usual", "resumed": false}',1.73568974662627792358e+09);
INSERT INTO events VALUES(263,'turn.started',20,1,'{"turn": "t24"}',1.7356897466379890442e+09);
INSERT INTO events VALUES(264,'session.stalled',20,1,'{"name": "reports", "reason": "It was left running, but has been silent for 0.2 s while it waits for its model"}',1.73568974699176406866e+09);
INSERT INTO events VALUES(265,'message.queued',NULL,1,'{"id": "m52", "kind": "session-status", "to": "manager", "attributes": {"from": "reports", "role": "lead", "session": "s20", "folder": "/srv/example/home/worktrees/repo/reports-1716a8", "outcome": "stalled", "branch": "reports"}, "excerpt": "The hub reports that reports is held up. It was left running, but has been silent for 0.2 s while it waits for its model"}',1.73568974700013709065e+09);
INSERT INTO events VALUES(266,'work.delegated',2,1,'{"branch": "invoices"}',1.73568974717514109607e+09);
INSERT INTO events VALUES(267,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568974717515301709e+09);
INSERT INTO events VALUES(268,'session.appeared',21,1,'{"name": "invoices", "role": "lead"}',1.73568974732809305186e+09);
INSERT INTO events VALUES(269,'work.started',21,1,'{"branch": "invoices", "worktree": "/srv/example/home/worktrees/repo/invoices-52380b"}',1.73568974732812094687e+09);
INSERT INTO events VALUES(270,'message.queued',21,1,'{"id": "m53", "kind": "task", "to": "invoices", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.73568974733064389226e+09);
INSERT INTO events VALUES(271,'session.launched',21,1,'{"name": "invoices", "harness": "played", "model": "usual", "resumed": false}',1735689747.57176);
INSERT INTO events VALUES(272,'turn.started',21,1,'{"turn": "t25"}',1.73568974760601210595e+09);
INSERT INTO events VALUES(273,'turn.ended',21,1,'{"turn": "t25", "outcome": "failed"}',1.73568974765786099428e+09);
INSERT INTO events VALUES(274,'session.retrying',21,1,'{"name": "invoices", "reason": "The harness `played` answered with an error: It broke.", "seconds": 1}',1.73568974765919899943e+09);
INSERT INTO events VALUES(275,'turn.started',21,1,'{"turn": "t26"}',1.73568974866387510302e+09);
INSERT INTO events VALUES(276,'work.delegated',2,1,'{"branch": "theme"}',1.73568974872191309931e+09);
INSERT INTO events VALUES(277,'tool.call',2,1,'{"tool": "delegate_work"}',1735689748.72192);
INSERT INTO events VALUES(278,'session.appeared',22,1,'{"name": "theme", "role": "lead"}',1.73568974878356599802e+09);
INSERT INTO events VALUES(279,'work.started',22,1,'{"branch": "theme", "worktree": "/srv/example/home/worktrees/repo/theme-6d5fe6"}',1.73568974878358888627e+09);
INSERT INTO events VALUES(280,'message.queued',22,1,'{"id": "m54", "kind": "task", "to": "theme", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.73568974878618192676e+09);
INSERT INTO events VALUES(281,'session.launched',22,1,'{"name": "theme", "harness": "played", "model": "usual", "resumed": false}',1.73568974890109491344e+09);
INSERT INTO events VALUES(282,'turn.started',22,1,'{"turn": "t27"}',1.73568974890928602212e+09);
INSERT INTO events VALUES(283,'tool.call',2,1,'{"tool": "wait_for_messages"}',1735689748.94537);
INSERT INTO events VALUES(284,'turn.ended',22,1,'{"turn": "t27", "outcome": "answered"}',1.7356897490189321041e+09);
INSERT INTO events VALUES(285,'message.queued',NULL,1,'{"id": "m55", "kind": "result", "to": "manager", "attributes": {"from": "theme", "role": "lead", "session": "s22", "folder": "/srv/example/home/worktrees/repo/theme-6d5fe6", "outcome": "done", "branch": "theme", "head": "f59653f12e6c6b89478e04bcc7adbfab93c9dfa5", "ref": "e13"}, "excerpt": "Done.\n\n--- Measured by the hub in Git ---\n1 commit ahead of main\n  f59653f Write theme.txt\nChanged files: theme.txt\nUncommitted files: none\nMerges cleanly into main, as that is now (ae3bf6ff5f).\nTo re…"}',1735689749.0321);
INSERT INTO events VALUES(286,'session.paused',22,1,'{"name": "theme", "cause": "in_terminal", "reason": "The person has it open in a terminal, until they quit that program."}',1.73568974915702891343e+09);
INSERT INTO events VALUES(287,'message.queued',NULL,1,'{"id": "m56", "kind": "session-status", "to": "manager", "attributes": {"from": "theme", "role": "lead", "session": "s22", "folder": "/srv/example/home/worktrees/repo/theme-6d5fe6", "outcome": "paused", "branch": "theme"}, "excerpt": "The person has opened theme in a terminal. It is paused, and its messages wait, until they quit."}',1.73568974915977311136e+09);
INSERT INTO events VALUES(288,'session.lent',22,1,'{"name": "theme"}',1.73568974916152691839e+09);
INSERT INTO events VALUES(289,'work.delegated',2,1,'{"branch": "checkout"}',1.73568974933425688739e+09);
INSERT INTO events VALUES(290,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568974933426499367e+09);
INSERT INTO events VALUES(291,'session.appeared',23,1,'{"name": "checkout", "role": "lead"}',1.73568974939514899255e+09);
INSERT INTO events VALUES(292,'work.started',23,1,'{"branch": "checkout", "worktree": "/srv/example/home/worktrees/repo/checkout-ba2794"}',1735689749.39517);
INSERT INTO events VALUES(293,'message.queued',23,1,'{"id": "m57", "kind": "task", "to": "checkout", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Do the work."}',1.73568974939748811719e+09);
INSERT INTO events VALUES(294,'session.launched',23,1,'{"name": "checkout", "harness": "played", "model": "usual", "resumed": false}',1.73568974950469708442e+09);
INSERT INTO events VALUES(295,'turn.started',23,1,'{"turn": "t28"}',1.73568974951262807848e+09);
INSERT INTO events VALUES(296,'session.appeared',24,1,'{"name": "scout", "role": "agent"}',1.73568974954869389539e+09);
INSERT INTO events VALUES(297,'message.queued',24,1,'{"id": "m58", "kind": "task", "to": "scout", "attributes": {"from": "checkout", "role": "lead", "session": "s23", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794"}, "excerpt": "Do a part."}',1.73568974955009794241e+09);
INSERT INTO events VALUES(298,'tool.call',23,1,'{"tool": "delegate_agent"}',1.7356897495501070023e+09);
INSERT INTO events VALUES(299,'session.launched',24,1,'{"name": "scout", "harness": "played", "model": "usual", "resumed": false}',1.73568974963291096681e+09);
INSERT INTO events VALUES(300,'turn.started',24,1,'{"turn": "t29"}',1.73568974964906311037e+09);
INSERT INTO events VALUES(301,'session.appeared',25,1,'{"name": "curious", "role": "agent"}',1.73568974968717694277e+09);
INSERT INTO events VALUES(302,'message.queued',25,1,'{"id": "m59", "kind": "task", "to": "curious", "attributes": {"from": "checkout", "role": "lead", "session": "s23", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794"}, "excerpt": "Do a part."}',1.73568974968892192844e+09);
INSERT INTO events VALUES(303,'tool.call',23,1,'{"tool": "delegate_agent"}',1.73568974968893599509e+09);
INSERT INTO events VALUES(304,'session.launched',25,1,'{"name": "curious", "harness": "played", "model": "usual", "resumed": false}',1.73568974978199100497e+09);
INSERT INTO events VALUES(305,'turn.started',25,1,'{"turn": "t30"}',1.73568974979317188259e+09);
INSERT INTO events VALUES(306,'session.appeared',26,1,'{"name": "hasty", "role": "agent"}',1.73568974982160496717e+09);
INSERT INTO events VALUES(307,'message.queued',26,1,'{"id": "m60", "kind": "task", "to": "hasty", "attributes": {"from": "checkout", "role": "lead", "session": "s23", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794"}, "excerpt": "Do a part."}',1.73568974982292890552e+09);
INSERT INTO events VALUES(308,'tool.call',23,1,'{"tool": "delegate_agent"}',1735689749.82294);
INSERT INTO events VALUES(309,'session.launched',26,1,'{"name": "hasty", "harness": "played", "model": "usual", "resumed": false}',1.73568974991441893579e+09);
INSERT INTO events VALUES(310,'turn.started',26,1,'{"turn": "t31"}',1.73568974992547798161e+09);
INSERT INTO events VALUES(311,'turn.ended',23,1,'{"turn": "t28", "outcome": "answered"}',1.73568975006318402297e+09);
INSERT INTO events VALUES(312,'turn.ended',24,1,'{"turn": "t29", "outcome": "answered"}',1.73568975019522809977e+09);
INSERT INTO events VALUES(313,'message.queued',23,1,'{"id": "m61", "kind": "result", "to": "checkout", "attributes": {"from": "scout", "role": "agent", "session": "s24", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794", "outcome": "done", "agent": "scout", "ref": "e14"}, "excerpt": "The form is in checkout.html."}',1.73568975020606207845e+09);
INSERT INTO events VALUES(314,'session.vanished',24,1,'{"name": "scout", "role": "agent"}',1.73568975021418905263e+09);
INSERT INTO events VALUES(315,'turn.started',23,1,'{"turn": "t32"}',1.73568975023194503786e+09);
INSERT INTO events VALUES(316,'tool.call',23,1,'{"tool": "attach_handoff"}',1.73568975027177810669e+09);
INSERT INTO events VALUES(317,'turn.ended',23,1,'{"turn": "t32", "outcome": "answered"}',1.73568975045363497727e+09);
INSERT INTO events VALUES(318,'message.queued',23,1,'{"id": "m62", "kind": "question", "to": "checkout", "attributes": {"from": "curious", "role": "agent", "session": "s25", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794", "agent": "curious"}, "excerpt": "Tabs or spaces?"}',1.73568975053612303731e+09);
INSERT INTO events VALUES(319,'tool.call',25,1,'{"tool": "ask_owner"}',1.73568975053766489033e+09);
INSERT INTO events VALUES(320,'turn.started',23,1,'{"turn": "t33"}',1.73568975054488706588e+09);
INSERT INTO events VALUES(321,'turn.ended',25,1,'{"turn": "t30", "outcome": "answered"}',1.73568975058413696292e+09);
INSERT INTO events VALUES(322,'turn.ended',23,1,'{"turn": "t33", "outcome": "answered"}',1.73568975063009500498e+09);
INSERT INTO events VALUES(323,'message.queued',23,1,'{"id": "m63", "kind": "session-status", "to": "checkout", "attributes": {"from": "curious", "role": "agent", "session": "s25", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794", "outcome": "stalled", "agent": "curious"}, "excerpt": "The hub reminds you that curious does nothing until you call reply_agent or stop_agent. If you have passed its question on and wait for the answer, leave it so, and end your turn.\nIts question: Tabs o…"}',1.73568975063730597495e+09);
INSERT INTO events VALUES(324,'turn.started',23,1,'{"turn": "t34"}',1.73568975064854192735e+09);
INSERT INTO events VALUES(325,'approval.requested',23,1,'{"id": "a10", "kind": "permission", "summary": "checkout wants to run: sudo make install"}',1.73568975068549799923e+09);
INSERT INTO events VALUES(326,'work.delegated',2,1,'{"branch": "wishlist"}',1.73568975083393907551e+09);
INSERT INTO events VALUES(327,'tool.call',2,1,'{"tool": "delegate_work"}',1.73568975083395409583e+09);
INSERT INTO events VALUES(328,'session.appeared',27,1,'{"name": "wishlist", "role": "lead"}',1.73568975089541697497e+09);
INSERT INTO events VALUES(329,'work.started',27,1,'{"branch": "wishlist", "worktree": "/srv/example/home/worktrees/repo/wishlist-7b2139"}',1.73568975089544391635e+09);
INSERT INTO events VALUES(330,'message.queued',27,1,'{"id": "m64", "kind": "task", "to": "wishlist", "attributes": {"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}, "excerpt": "Wait."}',1.73568975090118288997e+09);
INSERT INTO events VALUES(331,'session.queued',27,1,'{"name": "wishlist", "processes": 1}',1.73568975093320488926e+09);
INSERT INTO events VALUES(332,'session.parked',25,1,'{"name": "curious"}',1735689750.94146);
INSERT INTO events VALUES(333,'message.queued',23,1,'{"id": "m65", "kind": "question", "to": "checkout", "attributes": {"from": "hasty", "role": "agent", "session": "s26", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794", "agent": "hasty"}, "excerpt": "Which port?"}',1.73568975101301908488e+09);
INSERT INTO events VALUES(334,'tool.call',26,1,'{"tool": "ask_owner"}',1.73568975101416397097e+09);
INSERT INTO events VALUES(335,'turn.ended',21,1,'{"turn": "t26", "outcome": "failed"}',1.73568975107899689676e+09);
INSERT INTO events VALUES(336,'session.retrying',21,1,'{"name": "invoices", "reason": "The harness `played` answered with an error: It broke.", "seconds": 4}',1735689751.08216);
INSERT INTO evidence VALUES(1,3,'result of logo',X'446F6E652E0A0A2D2D2D204D65617375726564206279207468652068756220696E20476974202D2D2D0A3120636F6D6D6974206168656164206F66206F726967696E2F6D61696E0A202037366661633761205772697465206C6F676F2E7478740A4368616E6765642066696C65733A206C6F676F2E7478740A556E636F6D6D69747465642066696C65733A206E6F6E650A4D657267657320636C65616E6C7920696E746F206F726967696E2F6D61696E2C2061732074686174206973206E6F77202863313533636131336665292E0A546F207265766965773A20676974206469666620633135336361313366652E2E2E37366661633761623737',1.7356896285506548882e+09);
INSERT INTO evidence VALUES(2,2,'notes.txt',X'5072696365732061726520696E2063656E74732E0A',1.73568963673007702823e+09);
INSERT INTO evidence VALUES(3,4,'result of cart',X'5468652063617274206973207772697474656E2E0A0A2D2D2D204D65617375726564206279207468652068756220696E20476974202D2D2D0A3120636F6D6D6974206168656164206F66206D61696E0A20203331633031356220577269746520636172742E7478740A4368616E6765642066696C65733A20636172742E7478740A556E636F6D6D69747465642066696C65733A206E6F6E650A4D657267657320636C65616E6C7920696E746F206D61696E2C2061732074686174206973206E6F77202863313533636131336665292E0A546F207265766965773A20676974206469666620633135336361313366652E2E2E33316330313562363432',1.73568964046228098874e+09);
INSERT INTO evidence VALUES(4,NULL,'review of cart',X'636172742E7478743A312069732077726F6E672E0A564552444943543A204641494C',1.73568964323997092244e+09);
INSERT INTO evidence VALUES(5,4,'result of cart',X'5468652063617274206973207772697474656E2E0A0A2D2D2D204D65617375726564206279207468652068756220696E20476974202D2D2D0A3220636F6D6D697473206168656164206F66206D61696E0A20203331633031356220577269746520636172742E7478740A20203232306135386120577269746520636172742E7478740A4368616E6765642066696C65733A20636172742E7478740A556E636F6D6D69747465642066696C65733A206E6F6E650A4D657267657320636C65616E6C7920696E746F206D61696E2C2061732074686174206973206E6F77202863313533636131336665292E0A546F207265766965773A20676974206469666620633135336361313366652E2E2E32323061353861393235',1735689645.14563);
INSERT INTO evidence VALUES(6,NULL,'review of cart',X'564552444943543A2050415353',1.73568964763274288182e+09);
INSERT INTO evidence VALUES(7,7,'result of taxes',X'446F6E652E0A0A2D2D2D204D65617375726564206279207468652068756220696E20476974202D2D2D0A3120636F6D6D6974206168656164206F66206D61696E0A2020393661313336392057726974652062726F6B656E2E7478740A4368616E6765642066696C65733A2062726F6B656E2E7478740A556E636F6D6D69747465642066696C65733A206E6F6E650A4D657267657320636C65616E6C7920696E746F206D61696E2C2061732074686174206973206E6F77202861653362663666663566292E0A546F207265766965773A20676974206469666620616533626636666635662E2E2E39366131333639333034',1.73568965624389791486e+09);
INSERT INTO evidence VALUES(8,8,'notes.txt',X'5072696365732061726520696E2063656E74732E0A',1.73568966396879601475e+09);
INSERT INTO evidence VALUES(9,11,'result of search',X'446F6E652E0A0A2D2D2D204D65617375726564206279207468652068756220696E20476974202D2D2D0A3120636F6D6D6974206168656164206F66206D61696E0A202038653638353863205772697465207365617263682E7478740A4368616E6765642066696C65733A207365617263682E7478740A556E636F6D6D69747465642066696C65733A206E6F6E650A4D657267657320636C65616E6C7920696E746F206D61696E2C2061732074686174206973206E6F77202861653362663666663566292E0A546F207265766965773A20676974206469666620616533626636666635662E2E2E38653638353863306535',1.7356896677116830349e+09);
INSERT INTO evidence VALUES(10,15,'result of stock',X'446F6E652E0A0A2D2D2D204D65617375726564206279207468652068756220696E20476974202D2D2D0A3120636F6D6D6974206168656164206F66206D61696E0A2020653034336462332057726974652073746F636B2E7478740A4368616E6765642066696C65733A2073746F636B2E7478740A556E636F6D6D69747465642066696C65733A206E6F6E650A4D657267657320636C65616E6C7920696E746F206D61696E2C2061732074686174206973206E6F77202861653362663666663566292E0A546F207265766965773A20676974206469666620616533626636666635662E2E2E65303433646233366235',1.73568970678696489332e+09);
INSERT INTO evidence VALUES(11,16,'result of audit',X'446F6E652E0A0A2D2D2D204D65617375726564206279207468652068756220696E20476974202D2D2D0A3120636F6D6D6974206168656164206F66206D61696E0A2020646232633033362057726974652061756469742E7478740A4368616E6765642066696C65733A2061756469742E7478740A556E636F6D6D69747465642066696C65733A206E6F6E650A4D657267657320636C65616E6C7920696E746F206D61696E2C2061732074686174206973206E6F77202861653362663666663566292E0A546F207265766965773A20676974206469666620616533626636666635662E2E2E64623263303336333062',1.73568973049625396723e+09);
INSERT INTO evidence VALUES(12,17,'result of login',X'546865206861726E6573732060706C6179656460206E656564732074686520706572736F6E20746F206C6F6720696E3A2041757468656E7469636174696F6E2072657175697265642E204C6F6720696E207769746820746861742070726F6772616D20697473656C662C206F7220636F72726563742069747320415049206B657920616E642072756E206068657264736D616E206875622073746F70602E206068657264736D616E20646F63746F726020636865636B732069742E0A54686520776F726B206973207061757365642C20776974682069747320776F726B7472656520616E64206D65737361676573206B6570742E204F6E6365207468652063617573652069732063757265642C2063616C6C20726573756D655F776F726B2E0A0A2D2D2D204D65617375726564206279207468652068756220696E20476974202D2D2D0A3020636F6D6D697473206168656164206F66206D61696E0A4368616E6765642066696C65733A206E6F6E650A556E636F6D6D69747465642066696C65733A206E6F6E65',1.73568974320161104204e+09);
INSERT INTO evidence VALUES(13,22,'result of theme',X'446F6E652E0A0A2D2D2D204D65617375726564206279207468652068756220696E20476974202D2D2D0A3120636F6D6D6974206168656164206F66206D61696E0A202066353936353366205772697465207468656D652E7478740A4368616E6765642066696C65733A207468656D652E7478740A556E636F6D6D69747465642066696C65733A206E6F6E650A4D657267657320636C65616E6C7920696E746F206D61696E2C2061732074686174206973206E6F77202861653362663666663566292E0A546F207265766965773A20676974206469666620616533626636666635662E2E2E66353936353366313265',1.73568974902924299239e+09);
INSERT INTO evidence VALUES(14,24,'result of scout',X'54686520666F726D20697320696E20636865636B6F75742E68746D6C2E',1.73568975020245409011e+09);
INSERT INTO evidence VALUES(15,23,'design.txt',X'4F6E6520706167652E0A',1.73568975027080106736e+09);
INSERT INTO hub_suspension VALUES(1,1.73568962388363909723e+09);
INSERT INTO integrations VALUES(1,1,2,NULL,'done','76fac7ab77c52e6d042855a407562a7240c344ef',1,'0b0ac67b4156ea07f8e66e457492ce3e8e4608e8','merged',1.73568962975224208829e+09,'The check `test ! -e broken.txt` passed on the merged tree.',0,'test ! -e broken.txt',1,'c153ca13fe4b95493081c26b909e9c10d85c4baf','logo is merged into origin/main, which is now at 0b0ac67b41.','',NULL,NULL,1,NULL);
INSERT INTO integrations VALUES(2,2,2,NULL,'done','31c015b642186b077fdc1c015f5e982fa8aaada4',1,NULL,'review_failed',1.73568964162519907955e+09,'',0,'test ! -e broken.txt',0,NULL,'cart at 31c015b642 did not pass its review.
cart.txt:1 is wrong.
VERDICT: FAIL','','Merge cart at 31c015b642 into main.
1 commit, changing cart.txt
Check: test ! -e broken.txt',NULL,0,NULL);
INSERT INTO integrations VALUES(3,2,2,4,'done','220a58a9252fe41ac990e796554b56f3acd88e15',1,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11','merged',1.73568964597513103486e+09,'The check `test ! -e broken.txt` passed on the merged tree.',0,'test ! -e broken.txt',1,'c153ca13fe4b95493081c26b909e9c10d85c4baf','cart is merged into main, which is now at ae3bf6ff5f.','','Merge cart at 220a58a925 into main.
2 commits, changing cart.txt
Check: test ! -e broken.txt',NULL,0,NULL);
INSERT INTO integrations VALUES(4,3,2,6,'done','96a13693043cdf94cdb051f694880a57a2626fbd',1,NULL,'check_failed',1.73568965686445403099e+09,'',0,'test ! -e broken.txt',0,NULL,'With taxes merged into main, the check `test ! -e broken.txt` exited with status 1.','','Merge taxes at 96a1369304 into main.
1 commit, changing broken.txt
Check: test ! -e broken.txt',NULL,0,NULL);
INSERT INTO integrations VALUES(5,5,2,9,'asking','8e6858c0e58634417f396b0fba79b3fd48c646c1',1,NULL,NULL,1.73568966888131690027e+09,'',0,'test ! -e broken.txt',0,NULL,'','','Merge search at 8e6858c0e5 into main.
1 commit, changing search.txt
Check: test ! -e broken.txt',NULL,0,NULL);
INSERT INTO loans VALUES(22,15313,1664.68,15313,0,NULL,NULL,1.73568974916282200808e+09);
INSERT INTO messages VALUES(1,1,NULL,NULL,'operator','delivered','Stand by.','{"from": "operator", "role": "operator"}',1,0,1,1,1.73568962247648501395e+09,'now',0,0,0);
INSERT INTO messages VALUES(2,2,NULL,NULL,'plan','delivered','The person wants to approve your plan before any Lead starts. Read the code, then call propose_plan with each task that you would delegate: its branch, what it changes, its order, and how it is tested. Name any open choice. Their answer comes as a `plan` message.','{"from": "hub", "role": "hub", "outcome": "required"}',0,0,1,NULL,1.73568962565422606463e+09,'quiet',0,0,0);
INSERT INTO messages VALUES(3,2,NULL,NULL,'operator','delivered','Build the café''s shop.','{"from": "operator", "role": "operator"}',1,0,1,NULL,1.73568962567206907274e+09,'now',0,0,0);
INSERT INTO messages VALUES(4,NULL,1,NULL,'plan','delivered','Your plan is not approved. The person said no: "Too much."
Call propose_plan with one that meets that.','{"from": "hub", "role": "hub", "outcome": "denied"}',0,0,1,NULL,1.73568962643122196194e+09,'now',0,0,0);
INSERT INTO messages VALUES(5,NULL,1,NULL,'plan','delivered','The person has approved your plan. Delegate it as it stands.','{"from": "hub", "role": "hub", "outcome": "approved"}',0,0,1,NULL,1.73568962683900499346e+09,'now',0,0,0);
INSERT INTO messages VALUES(6,3,NULL,2,'task','delivered','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,1,2,1.73568962752560591693e+09,'now',0,0,0);
INSERT INTO messages VALUES(7,NULL,1,3,'result','delivered','Done.

--- Measured by the hub in Git ---
1 commit ahead of origin/main
  76fac7a Write logo.txt
Changed files: logo.txt
Uncommitted files: none
Merges cleanly into origin/main, as that is now (c153ca13fe).
To review: git diff c153ca13fe...76fac7ab77','{"from": "logo", "role": "lead", "session": "s3", "folder": "/srv/example/home/worktrees/repo/logo-7c01a2", "outcome": "done", "branch": "logo", "head": "76fac7ab77c52e6d042855a407562a7240c344ef", "ref": "e1"}',0,0,1,NULL,1.73568962855891394613e+09,'now',0,0,0);
INSERT INTO messages VALUES(8,NULL,1,NULL,'integration','delivered','Opened https://github.localhost/acme/shop/pull/1 with logo at 76fac7ab77.
Keep its worktree. Its Lead hears of failed CI, conflicts and comments, and you of its merge or its closing.
The check `test ! -e broken.txt` passed on the merged tree.','{"from": "hub", "role": "hub", "branch": "logo", "url": "https://github.localhost/acme/shop/pull/1", "outcome": "opened", "head": "76fac7ab77c52e6d042855a407562a7240c344ef"}',0,0,1,NULL,1.73568963288346791266e+09,'now',0,0,0);
INSERT INTO messages VALUES(9,NULL,1,NULL,'integration','delivered','logo is merged into origin/main, which is now at 0b0ac67b41.
The check `test ! -e broken.txt` passed on the merged tree.','{"from": "hub", "role": "hub", "branch": "logo", "url": "https://github.localhost/acme/shop/pull/1", "outcome": "merged", "head": "76fac7ab77c52e6d042855a407562a7240c344ef"}',0,0,1,NULL,1.73568963635471200943e+09,'now',0,0,0);
INSERT INTO messages VALUES(10,4,NULL,2,'task','delivered','Write the cart.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo", "evidence": "e2"}',1,0,1,3,1.73568963722311091421e+09,'now',0,0,0);
INSERT INTO messages VALUES(11,NULL,1,4,'result','delivered','The cart is written.

--- Measured by the hub in Git ---
1 commit ahead of main
  31c015b Write cart.txt
Changed files: cart.txt
Uncommitted files: none
Merges cleanly into main, as that is now (c153ca13fe).
To review: git diff c153ca13fe...31c015b642','{"from": "cart", "role": "lead", "session": "s4", "folder": "/srv/example/home/worktrees/repo/cart-a788ca", "outcome": "done", "branch": "cart", "head": "31c015b642186b077fdc1c015f5e982fa8aaada4", "ref": "e3"}',0,0,1,NULL,1.73568964048185896869e+09,'now',0,0,0);
INSERT INTO messages VALUES(12,5,NULL,NULL,'task','delivered','Review cart before it merges into main: `git diff c153ca13fe4b...31c015b64218`
Nothing is installed in your folder, so tests may not run there. The project''s check follows your review.

--- What its author was asked to do ---
Write the cart.

--- What its author says ---
The cart is written.','{"from": "hub", "role": "hub", "evidence": "e2"}',1,0,1,4,1.7356896421595110893e+09,'now',0,0,0);
INSERT INTO messages VALUES(13,NULL,1,NULL,'integration','delivered','cart at 31c015b642 did not pass its review.
cart.txt:1 is wrong.
VERDICT: FAIL
Its Lead is mending that. Review its next result, and ask again.','{"from": "hub", "role": "hub", "branch": "cart", "outcome": "review_failed", "head": "31c015b642186b077fdc1c015f5e982fa8aaada4", "evidence": "e4"}',0,0,1,NULL,1.73568964329338407516e+09,'now',0,0,0);
INSERT INTO messages VALUES(14,4,NULL,NULL,'integration','delivered','cart at 31c015b642 did not pass its review.
cart.txt:1 is wrong.
VERDICT: FAIL
Fix what holds, test, commit and report again. Say which findings you leave, and why.','{"from": "hub", "role": "hub", "branch": "cart", "outcome": "review_failed", "head": "31c015b642186b077fdc1c015f5e982fa8aaada4", "evidence": "e4"}',1,0,1,5,1.73568964331782102589e+09,'now',0,0,0);
INSERT INTO messages VALUES(15,NULL,1,4,'result','delivered','The cart is written.

--- Measured by the hub in Git ---
2 commits ahead of main
  31c015b Write cart.txt
  220a58a Write cart.txt
Changed files: cart.txt
Uncommitted files: none
Merges cleanly into main, as that is now (c153ca13fe).
To review: git diff c153ca13fe...220a58a925','{"from": "cart", "role": "lead", "session": "s4", "folder": "/srv/example/home/worktrees/repo/cart-a788ca", "outcome": "done", "branch": "cart", "head": "220a58a9252fe41ac990e796554b56f3acd88e15", "ref": "e5"}',0,0,1,NULL,1.73568964514688897126e+09,'now',0,0,0);
INSERT INTO messages VALUES(16,6,NULL,NULL,'task','delivered','Review cart before it merges into main: `git diff c153ca13fe4b...220a58a9252f`
Nothing is installed in your folder, so tests may not run there. The project''s check follows your review.

--- What its author was asked to do ---
Write the cart.

--- What the last review found ---
cart.txt:1 is wrong.
VERDICT: FAIL

--- What its author says ---
The cart is written.

The cart is written.','{"from": "hub", "role": "hub", "evidence": "e2"}',1,0,1,6,1.73568964643457603457e+09,'now',0,0,0);
INSERT INTO messages VALUES(17,4,NULL,NULL,'note','dropped','220a58a925 has passed its review, and needs nothing from you. The reviewer said:
VERDICT: PASS','{"from": "hub", "role": "hub", "evidence": "e6"}',0,0,0,NULL,1.73568964763461899758e+09,'quiet',0,0,0);
INSERT INTO messages VALUES(18,NULL,1,NULL,'integration','delivered','cart is merged into main, which is now at ae3bf6ff5f.
The check `test ! -e broken.txt` passed on the merged tree.','{"from": "hub", "role": "hub", "branch": "cart", "outcome": "merged", "head": "220a58a9252fe41ac990e796554b56f3acd88e15"}',0,0,1,NULL,1.7356896515772330761e+09,'now',0,0,0);
INSERT INTO messages VALUES(19,7,NULL,2,'task','delivered','Add taxes.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,1,7,1.73568965208666396143e+09,'now',0,0,0);
INSERT INTO messages VALUES(20,NULL,1,NULL,'removal','delivered','The worktree of cart is removed. The branch stays.','{"from": "hub", "role": "hub", "branch": "cart", "outcome": "removed"}',0,0,1,NULL,1.73568965549909710885e+09,'now',0,0,0);
INSERT INTO messages VALUES(21,NULL,1,7,'result','delivered','Done.

--- Measured by the hub in Git ---
1 commit ahead of main
  96a1369 Write broken.txt
Changed files: broken.txt
Uncommitted files: none
Merges cleanly into main, as that is now (ae3bf6ff5f).
To review: git diff ae3bf6ff5f...96a1369304','{"from": "taxes", "role": "lead", "session": "s7", "folder": "/srv/example/home/worktrees/repo/taxes-2cd000", "outcome": "done", "branch": "taxes", "head": "96a13693043cdf94cdb051f694880a57a2626fbd", "ref": "e7"}',0,0,1,NULL,1.73568965625760889058e+09,'now',0,0,0);
INSERT INTO messages VALUES(22,NULL,1,NULL,'integration','delivered','With taxes merged into main, the check `test ! -e broken.txt` exited with status 1.
Its Lead is mending that. Review its next result, and ask again.','{"from": "hub", "role": "hub", "branch": "taxes", "outcome": "check_failed", "head": "96a13693043cdf94cdb051f694880a57a2626fbd"}',0,0,1,NULL,1.73568965948714208601e+09,'now',0,0,0);
INSERT INTO messages VALUES(23,7,NULL,NULL,'integration','delivered','With taxes merged into main, the check `test ! -e broken.txt` exited with status 1.
Run `git merge main`, which may have moved. Then fix this, test, commit and report again.','{"from": "hub", "role": "hub", "branch": "taxes", "outcome": "check_failed", "head": "96a13693043cdf94cdb051f694880a57a2626fbd"}',1,0,1,8,1.73568965950251388546e+09,'now',0,0,0);
INSERT INTO messages VALUES(24,8,NULL,NULL,'operator','delivered','Stand by.','{"from": "operator", "role": "operator"}',1,0,1,9,1.73568966094171094893e+09,'now',0,0,0);
INSERT INTO messages VALUES(25,9,NULL,10,'message','refused','Have you a minute?','{"from": "eager", "role": "lead", "session": "s10", "folder": "/srv/example/repo"}',0,0,0,NULL,1.73568966284083104137e+09,'now',0,0,0);
INSERT INTO messages VALUES(26,10,NULL,NULL,'message-status','queued','Your message m25 to careful was not delivered. The person said no: "Not today." That is final.','{"from": "hub", "role": "hub", "outcome": "refused", "about": "m25"}',0,0,0,NULL,1735689663.21392,'now',0,0,0);
INSERT INTO messages VALUES(27,8,NULL,9,'note','delivered','Knows the slow test.','{"from": "careful", "role": "lead", "session": "s9", "folder": "/srv/example/repo"}',0,0,1,10,1.73568966339193606375e+09,'quiet',0,0,0);
INSERT INTO messages VALUES(28,8,NULL,9,'message','delivered','Which test is slow?','{"from": "careful", "role": "lead", "session": "s9", "folder": "/srv/example/repo"}',0,0,1,10,1735689663.62008,'now',0,0,0);
INSERT INTO messages VALUES(29,9,NULL,8,'message','held','test_cart.py is.','{"from": "sleuth", "role": "lead", "session": "s8", "folder": "/srv/example/repo", "evidence": "e8"}',0,0,0,NULL,1735689663.96959,'now',1,0,0);
INSERT INTO messages VALUES(30,9,NULL,8,'session-status','queued','sleuth is idle now.','{"from": "sleuth", "role": "lead", "session": "s8", "folder": "/srv/example/repo", "outcome": "idle"}',0,0,0,NULL,1.73568966472063302992e+09,'now',1,0,0);
INSERT INTO messages VALUES(31,1,NULL,NULL,'operator','queued','How is the shop?','{"from": "operator", "role": "operator"}',1,0,0,NULL,1.73568966506164598468e+09,'now',0,0,0);
INSERT INTO messages VALUES(32,11,NULL,2,'task','delivered','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,1,11,1.7356896658087959289e+09,'now',0,0,0);
INSERT INTO messages VALUES(33,NULL,1,11,'result','delivered','Done.

--- Measured by the hub in Git ---
1 commit ahead of main
  8e6858c Write search.txt
Changed files: search.txt
Uncommitted files: none
Merges cleanly into main, as that is now (ae3bf6ff5f).
To review: git diff ae3bf6ff5f...8e6858c0e5','{"from": "search", "role": "lead", "session": "s11", "folder": "/srv/example/home/worktrees/repo/search-a7f2cf", "outcome": "done", "branch": "search", "head": "8e6858c0e58634417f396b0fba79b3fd48c646c1", "ref": "e9"}',0,0,1,NULL,1.73568966771300911902e+09,'now',0,0,0);
INSERT INTO messages VALUES(34,12,NULL,2,'task','queued','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,1,2,13,1.73568967048975491521e+09,'now',0,0,0);
INSERT INTO messages VALUES(35,13,NULL,NULL,'operator','queued','Stand by.','{"from": "operator", "role": "operator"}',1,0,1,14,1.73568967788958597184e+09,'now',0,0,0);
INSERT INTO messages VALUES(36,14,NULL,13,'task','queued','Do the work.','{"from": "editor", "role": "manager", "session": "s13", "folder": "/srv/example/blog"}',1,0,1,15,1.7356896791840980053e+09,'now',0,0,0);
INSERT INTO messages VALUES(37,NULL,2,14,'session-status','queued','feed is paused, with all that it has done kept. The project has spent $51.00 in all, and `limits.project_usd` is 50. The person can raise that, and then run `herdsman resume`. Do not start the same work anew. Say in your report what is done and what is not.','{"from": "feed", "role": "lead", "session": "s14", "folder": "/srv/example/home/worktrees/blog/feed-ca022c", "outcome": "over_budget", "branch": "feed"}',0,0,0,NULL,1.73568968134709095954e+09,'now',0,0,0);
INSERT INTO messages VALUES(38,15,NULL,2,'task','delivered','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,1,16,1.73568968828402590753e+09,'now',0,0,0);
INSERT INTO messages VALUES(39,NULL,1,15,'result','delivered','Done.

--- Measured by the hub in Git ---
1 commit ahead of main
  e043db3 Write stock.txt
Changed files: stock.txt
Uncommitted files: none
Merges cleanly into main, as that is now (ae3bf6ff5f).
To review: git diff ae3bf6ff5f...e043db36b5','{"from": "stock", "role": "lead", "session": "s15", "folder": "/srv/example/cluster/north/herdsman/worktrees/repo/stock-d24fde-w8-1", "outcome": "done", "branch": "stock", "head": "e043db36b506ff2a38582349e8962771849d4103", "ref": "e10"}',0,0,1,NULL,1.73568970680708789828e+09,'now',0,0,0);
INSERT INTO messages VALUES(40,15,NULL,2,'instruction','queued','Count it again.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,1,2,19,1.73568970733460688597e+09,'now',0,0,0);
INSERT INTO messages VALUES(41,16,NULL,2,'task','delivered','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,1,18,1.73568971215793204309e+09,'now',0,0,0);
INSERT INTO messages VALUES(42,NULL,1,16,'result','delivered','Done.

--- Measured by the hub in Git ---
1 commit ahead of main
  db2c036 Write audit.txt
Changed files: audit.txt
Uncommitted files: none
Merges cleanly into main, as that is now (ae3bf6ff5f).
To review: git diff ae3bf6ff5f...db2c03630b','{"from": "audit", "role": "lead", "session": "s16", "folder": "/srv/example/cluster/south/herdsman/worktrees/repo/audit-d24fde-w9-1", "outcome": "done", "branch": "audit", "head": "db2c03630bb7f60e6f02abdf02dbc7068b73c6e2", "ref": "e11"}',0,0,1,NULL,1.73568973049983596803e+09,'now',0,0,0);
INSERT INTO messages VALUES(43,NULL,1,NULL,'note','delivered','The worktree of stock was cut again from its last saved state. Whatever was not saved is only in /srv/example/cluster/north/herdsman/worktrees/repo/stock-d24fde-w8-1, on north-40cf.','{"from": "hub", "role": "hub"}',0,0,1,NULL,1.73568974168836688996e+09,'quiet',0,0,0);
INSERT INTO messages VALUES(44,15,NULL,NULL,'note','queued','The machine that you worked on is gone, and your folder is now /srv/example/cluster/south/herdsman/worktrees/repo/stock-d24fde-w8-2. It has the commits and the uncommitted files that were last saved, at the end of a turn. What was done since is lost, and so are ignored files and any merge or rebase under way. Look at `git status` and `git log`, and do again what is missing.','{"from": "hub", "role": "hub"}',0,1,1,19,1.73568974169991707798e+09,'quiet',0,0,0);
INSERT INTO messages VALUES(45,16,NULL,2,'instruction','queued','Look again.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,0,NULL,1.73568974216685795782e+09,'now',0,0,0);
INSERT INTO messages VALUES(46,17,NULL,2,'task','queued','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,1,20,1.73568974271044588085e+09,'now',0,0,0);
INSERT INTO messages VALUES(47,NULL,1,17,'result','delivered','The harness `played` needs the person to log in: Authentication required. Log in with that program itself, or correct its API key and run `herdsman hub stop`. `herdsman doctor` checks it.
The work is paused, with its worktree and messages kept. Once the cause is cured, call resume_work.

--- Measured by the hub in Git ---
0 commits ahead of main
Changed files: none
Uncommitted files: none','{"from": "login", "role": "lead", "session": "s17", "folder": "/srv/example/home/worktrees/repo/login-dcc6df", "outcome": "failed", "branch": "login", "head": "ae3bf6ff5faefe4fa63d4b253e51e2db84292f11", "ref": "e12"}',0,0,1,NULL,1.735689743202493906e+09,'now',0,0,0);
INSERT INTO messages VALUES(48,18,NULL,2,'task','queued','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,2,22,1.735689743965173006e+09,'now',0,0,0);
INSERT INTO messages VALUES(49,NULL,1,18,'session-status','delivered','The hub reports that refunds is held up. The harness `scarce` hit a rate limit: Slow down. All sessions on `scarce` wait, and go on by themselves when that lifts. Nothing is lost.','{"from": "refunds", "role": "lead", "session": "s18", "folder": "/srv/example/home/worktrees/repo/refunds-98f253", "outcome": "stalled", "branch": "refunds"}',0,0,1,NULL,1.73568974533627390865e+09,'now',0,0,0);
INSERT INTO messages VALUES(50,19,NULL,2,'task','queued','Ship.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,1,1,23,1.73568974576847696303e+09,'now',0,0,0);
INSERT INTO messages VALUES(51,20,NULL,2,'task','queued','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,1,1,24,1.7356897464458720684e+09,'now',0,0,0);
INSERT INTO messages VALUES(52,NULL,1,20,'session-status','delivered','The hub reports that reports is held up. It was left running, but has been silent for 0.2 s while it waits for its model','{"from": "reports", "role": "lead", "session": "s20", "folder": "/srv/example/home/worktrees/repo/reports-1716a8", "outcome": "stalled", "branch": "reports"}',0,0,1,NULL,1.73568974698733401295e+09,'now',0,0,0);
INSERT INTO messages VALUES(53,21,NULL,2,'task','queued','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,2,26,1.73568974732885098451e+09,'now',0,0,0);
INSERT INTO messages VALUES(54,22,NULL,2,'task','delivered','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,1,27,1.73568974878416204454e+09,'now',0,0,0);
INSERT INTO messages VALUES(55,NULL,1,22,'result','delivered','Done.

--- Measured by the hub in Git ---
1 commit ahead of main
  f59653f Write theme.txt
Changed files: theme.txt
Uncommitted files: none
Merges cleanly into main, as that is now (ae3bf6ff5f).
To review: git diff ae3bf6ff5f...f59653f12e','{"from": "theme", "role": "lead", "session": "s22", "folder": "/srv/example/home/worktrees/repo/theme-6d5fe6", "outcome": "done", "branch": "theme", "head": "f59653f12e6c6b89478e04bcc7adbfab93c9dfa5", "ref": "e13"}',0,0,1,NULL,1735689749.03054,'now',0,0,0);
INSERT INTO messages VALUES(56,NULL,1,22,'session-status','delivered','The person has opened theme in a terminal. It is paused, and its messages wait, until they quit.','{"from": "theme", "role": "lead", "session": "s22", "folder": "/srv/example/home/worktrees/repo/theme-6d5fe6", "outcome": "paused", "branch": "theme"}',0,0,1,NULL,1.73568974915750503544e+09,'quiet',0,0,0);
INSERT INTO messages VALUES(57,23,NULL,2,'task','delivered','Do the work.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,1,28,1.73568974939594507212e+09,'now',0,0,0);
INSERT INTO messages VALUES(58,24,NULL,23,'task','delivered','Do a part.','{"from": "checkout", "role": "lead", "session": "s23", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794"}',1,0,1,29,1.73568974954911303524e+09,'now',0,0,0);
INSERT INTO messages VALUES(59,25,NULL,23,'task','delivered','Do a part.','{"from": "checkout", "role": "lead", "session": "s23", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794"}',1,0,1,30,1.73568974968776488306e+09,'now',0,0,0);
INSERT INTO messages VALUES(60,26,NULL,23,'task','queued','Do a part.','{"from": "checkout", "role": "lead", "session": "s23", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794"}',1,1,1,31,1.7356897498219621182e+09,'now',0,0,0);
INSERT INTO messages VALUES(61,23,NULL,24,'result','delivered','The form is in checkout.html.','{"from": "scout", "role": "agent", "session": "s24", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794", "outcome": "done", "agent": "scout", "ref": "e14"}',1,0,1,32,1.73568975020381593707e+09,'now',0,0,0);
INSERT INTO messages VALUES(62,23,NULL,25,'question','delivered','Tabs or spaces?','{"from": "curious", "role": "agent", "session": "s25", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794", "agent": "curious"}',0,0,1,33,1.73568975053512310983e+09,'now',0,0,0);
INSERT INTO messages VALUES(63,23,NULL,25,'session-status','queued','The hub reminds you that curious does nothing until you call reply_agent or stop_agent. If you have passed its question on and wait for the answer, leave it so, and end your turn.
Its question: Tabs or spaces?','{"from": "curious", "role": "agent", "session": "s25", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794", "outcome": "stalled", "agent": "curious"}',0,1,1,34,1.73568975063560390474e+09,'now',0,0,0);
INSERT INTO messages VALUES(64,27,NULL,2,'task','queued','Wait.','{"from": "manager", "role": "manager", "session": "s2", "folder": "/srv/example/repo"}',1,0,0,NULL,1.73568975089609909062e+09,'now',0,0,0);
INSERT INTO messages VALUES(65,23,NULL,26,'question','queued','Which port?','{"from": "hasty", "role": "agent", "session": "s26", "folder": "/srv/example/home/worktrees/repo/checkout-ba2794", "agent": "hasty"}',0,0,0,NULL,1.7356897510119628906e+09,'now',0,0,0);
INSERT INTO notices VALUES('a8',1.73568966452470207217e+09);
INSERT INTO notices VALUES('a9',1.73568966971854805945e+09);
INSERT INTO notices VALUES('s14/3',1.73568974347350096698e+09);
INSERT INTO notices VALUES('s17/2',1.73568974369659709926e+09);
INSERT INTO notices VALUES('a10',1.73568975080793404578e+09);
INSERT INTO port_ranges VALUES('',20000,'/srv/example/home/worktrees/repo/logo-7c01a2',1.73568962781290793417e+09);
INSERT INTO port_ranges VALUES('',20010,'/srv/example/home/scratch/p1',1.73568963082773399355e+09);
INSERT INTO port_ranges VALUES('',20020,'/srv/example/home/worktrees/repo/search-a7f2cf',1.73568963769066095356e+09);
INSERT INTO port_ranges VALUES('',20030,'/srv/example/home/worktrees/repo/taxes-2cd000',1.73568964246471810338e+09);
INSERT INTO port_ranges VALUES('',20040,'/srv/example/home/worktrees/repo/coupons-c4a25a',1.73568967083516788483e+09);
INSERT INTO port_ranges VALUES('',20050,'/srv/example/home/worktrees/blog/feed-ca022c',1.73568967947825598713e+09);
INSERT INTO port_ranges VALUES('north-40cf',20000,'/srv/example/cluster/north/herdsman/worktrees/repo/stock-d24fde-w8-1',1.73568969800676488877e+09);
INSERT INTO port_ranges VALUES('south-6fff',20000,'/srv/example/cluster/south/herdsman/worktrees/repo/audit-d24fde-w9-1',1.73568972110438799862e+09);
INSERT INTO port_ranges VALUES('south-6fff',20010,'/srv/example/cluster/south/herdsman/worktrees/repo/stock-d24fde-w8-2',1.73568974174706888201e+09);
INSERT INTO port_ranges VALUES('',20060,'/srv/example/home/worktrees/repo/login-dcc6df',1.73568974281513190268e+09);
INSERT INTO port_ranges VALUES('',20070,'/srv/example/home/worktrees/repo/refunds-98f253',1.73568974410388302802e+09);
INSERT INTO port_ranges VALUES('',20080,'/srv/example/home/worktrees/repo/shipping-ad43a7',1735689745.97157);
INSERT INTO port_ranges VALUES('',20090,'/srv/example/home/worktrees/repo/reports-1716a8',1.73568974656495904926e+09);
INSERT INTO port_ranges VALUES('',20100,'/srv/example/home/worktrees/repo/invoices-52380b',1.73568974745091295238e+09);
INSERT INTO port_ranges VALUES('',20110,'/srv/example/home/worktrees/repo/theme-6d5fe6',1.73568974883386206624e+09);
INSERT INTO port_ranges VALUES('',20120,'/srv/example/home/worktrees/repo/checkout-ba2794',1.73568974944300603866e+09);
INSERT INTO projects VALUES(1,'/srv/example/repo/.git','/srv/example/repo',1735689624.61024,0,'{"check": "test ! -e broken.txt", "plan": true}',1);
INSERT INTO projects VALUES(2,'/srv/example/blog/.git','/srv/example/blog',1.73568967705710601803e+09,1,'{}',0);
INSERT INTO pull_requests VALUES(1,1,'github.localhost/acme/shop',1,'https://github.localhost/acme/shop/pull/1',0,'[]',NULL,1735689632.85757);
INSERT INTO quotas VALUES('scarce','The harness `scarce` hit a rate limit: Slow down.',1,1,1.73568974431093096732e+09,'["s18"]',1.73568974431568694115e+09);
INSERT INTO reviews VALUES(5,2,'cart.txt:1 is wrong.
VERDICT: FAIL',0,1,1.73568964214720511439e+09,'c153ca13fe4b95493081c26b909e9c10d85c4baf');
INSERT INTO reviews VALUES(6,3,'VERDICT: PASS',1,1,1.73568964643385910992e+09,'c153ca13fe4b95493081c26b909e9c10d85c4baf');
INSERT INTO sessions VALUES(1,'chief','chief',0,NULL,NULL,'/srv/example/repo','b92a7798',NULL,NULL,NULL,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','idle',NULL,NULL,NULL,NULL,NULL,'conversation-16754','played',0,2,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568962239654803279e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,NULL,NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(2,'manager','manager',1,1,NULL,'/srv/example/repo','907b2373','57b5fd1a1d01ec05147a9027ff418c8c0af8f87399a69e941dc069ed3ae08959',NULL,NULL,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','idle',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,15313,1664.68,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1735689625.24175,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,NULL,15313,1664.68,NULL,NULL,NULL,'[]',0,0,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(3,'logo','lead',0,1,NULL,'/srv/example/home/worktrees/repo/logo-7c01a2','a5798f30',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','idle',NULL,NULL,NULL,NULL,NULL,'conversation-17239','played',0,1,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568962751354908939e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'76fac7ab77c52e6d042855a407562a7240c344ef',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(4,'cart','lead',0,1,NULL,'/srv/example/home/worktrees/repo/cart-a788ca','131457b2',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','ended','idle',NULL,NULL,NULL,'played','large','conversation-18708','played',0,3,0,NULL,NULL,0,NULL,NULL,1234,200000,1800,0.25,0.25,1.73568963718075108533e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'220a58a9252fe41ac990e796554b56f3acd88e15',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(5,'review/cart','agent',0,1,NULL,'/srv/example/home/scratch/review-i2','4907cd27',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','ended','idle',NULL,NULL,NULL,'played','large','conversation-19375','played',0,2,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568964212998890872e+09,NULL,NULL,4,NULL,'{"name": "reviewer", "description": "Reviews a diff for bugs and reports findings by severity. Choose it for a second look before you commit or report; say which diff, and what it is meant to do. Read-only, but may run tests.", "instructions": "You review a change, and fix nothing. You may run tests and other commands that leave the files and Git as they are: others work in this folder, so no formatter, `git stash` or `git checkout`.\n\n1. Read the diff that the task names. If it names none, take `git diff HEAD` and the new files that `git status` shows.\n2. Check that the change does all that it is meant to. Read the code around it, its callers and its tests.\n3. Look for wrong results, unhandled input and errors, races, lost data, security holes, broken callers, and tests that would pass without the change. Leave style to the linter.\n4. Confirm each suspicion, by running the case or by tracing it through the code. Drop what does not hold.\n\nStart with one line: whether the change is ready. Then list the findings, worst first, as **blocker** (wrong or unsafe), **should fix** or **minor**. Give each its `path:line`, the input or state that goes wrong, and the fix in a sentence. End with what you ran and what you did not check. If you found nothing, say so, and invent nothing.", "source": "bundled", "written_for": null, "harness": null, "model": null, "thinking": null, "tools": ["read", "grep", "glob", "bash"], "exclude_tools": ["edit", "multiedit", "write", "notebookedit", "patch", "apply_patch", "replace", "write_file"], "agents": []}',NULL,0,NULL,'[]',NULL,'[]',0,'31c015b642186b077fdc1c015f5e982fa8aaada4',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(6,'review/cart','agent',0,1,NULL,'/srv/example/home/scratch/review-i3','52f5908a',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','ended','idle',NULL,NULL,NULL,'played','large','conversation-19751','played',0,2,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568964642183899875e+09,NULL,NULL,4,NULL,'{"name": "reviewer", "description": "Reviews a diff for bugs and reports findings by severity. Choose it for a second look before you commit or report; say which diff, and what it is meant to do. Read-only, but may run tests.", "instructions": "You review a change, and fix nothing. You may run tests and other commands that leave the files and Git as they are: others work in this folder, so no formatter, `git stash` or `git checkout`.\n\n1. Read the diff that the task names. If it names none, take `git diff HEAD` and the new files that `git status` shows.\n2. Check that the change does all that it is meant to. Read the code around it, its callers and its tests.\n3. Look for wrong results, unhandled input and errors, races, lost data, security holes, broken callers, and tests that would pass without the change. Leave style to the linter.\n4. Confirm each suspicion, by running the case or by tracing it through the code. Drop what does not hold.\n\nStart with one line: whether the change is ready. Then list the findings, worst first, as **blocker** (wrong or unsafe), **should fix** or **minor**. Give each its `path:line`, the input or state that goes wrong, and the fix in a sentence. End with what you ran and what you did not check. If you found nothing, say so, and invent nothing.", "source": "bundled", "written_for": null, "harness": null, "model": null, "thinking": null, "tools": ["read", "grep", "glob", "bash"], "exclude_tools": ["edit", "multiedit", "write", "notebookedit", "patch", "apply_patch", "replace", "write_file"], "agents": []}',NULL,0,NULL,'[]',NULL,'[]',0,'220a58a9252fe41ac990e796554b56f3acd88e15',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(7,'taxes','lead',0,1,NULL,'/srv/example/home/worktrees/repo/taxes-2cd000','cedde01e',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','paused','idle',NULL,NULL,NULL,NULL,NULL,'conversation-20221','played',0,2,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568965207003903386e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'96a13693043cdf94cdb051f694880a57a2626fbd',NULL,NULL,'stopped',NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(8,'sleuth','lead',0,1,NULL,'/srv/example/repo','90f7e022',NULL,'Knows the slow test.',NULL,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','idle',NULL,NULL,NULL,NULL,NULL,'conversation-21213','played',0,1,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568966093952703477e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',1,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(9,'careful','lead',1,1,NULL,'/srv/example/repo','0e06b66e','fbe5c06646a0d5cc3d6ec0267b7e6f7a76f91af978d0c1d385a0779ac0ad47bd',NULL,NULL,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','idle',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568966243893194195e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]','hold','["s10"]',0,NULL,NULL,NULL,NULL,NULL,NULL,'[]',0,0,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(10,'eager','lead',1,1,NULL,'/srv/example/repo','acb2d363','5cbb8cdf20b24ccd68c4b57859a17a3f88f7feff72f20a5ed76d83b26cbae56d',NULL,NULL,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','idle',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568966267852592463e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,NULL,NULL,NULL,NULL,NULL,NULL,'[]',0,0,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(11,'search','lead',0,1,NULL,'/srv/example/home/worktrees/repo/search-a7f2cf','529df28d',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','idle',NULL,NULL,NULL,NULL,'claude-sonnet-4-5','conversation-21741','played',0,2,0,NULL,NULL,0,NULL,NULL,NULL,NULL,5000,0.027,0.0,1.73568966577218508715e+09,NULL,1,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'8e6858c0e58634417f396b0fba79b3fd48c646c1',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(12,'coupons','lead',0,1,NULL,'/srv/example/home/worktrees/repo/coupons-c4a25a','8ab74e49','31684ad31c1d98d3fdc158494c19e16e07e00c34dc54a3e7de0f2dc96af7b77b',NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','tool','make coupons',NULL,NULL,NULL,NULL,'conversation-22249','played',1,2,1,22509,1740.05,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568967045915889743e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,NULL,NULL,NULL,'[]',1,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(13,'editor','manager',0,2,NULL,'/srv/example/blog','6f85710e',NULL,NULL,NULL,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','starting',NULL,NULL,NULL,NULL,NULL,'conversation-22736','played',1,2,0,NULL,NULL,0,NULL,NULL,1234,200000,NULL,20.0,20.0,1.73568967784118700025e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'c25619b09845f17ffb989df3a7baadf724e475de',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,20.0,NULL,NULL,0);
INSERT INTO sessions VALUES(14,'feed','lead',0,2,NULL,'/srv/example/home/worktrees/blog/feed-ca022c','7fcaca6b',NULL,NULL,13,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','paused','starting',NULL,'The project has spent $51.00 in all, and `limits.project_usd` is 50. The person can raise that, and then run `herdsman resume`.',NULL,NULL,NULL,'conversation-22862','played',1,3,0,NULL,NULL,0,NULL,NULL,1234,200000,NULL,31.0,31.0,1.73568967914948296552e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'c25619b09845f17ffb989df3a7baadf724e475de',NULL,NULL,'budget',NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(15,'stock','lead',0,1,NULL,'/srv/example/cluster/south/herdsman/worktrees/repo/stock-d24fde-w8-2','04b7fc68','0fabaa3e58c43132850faf4e789e846d35a780254349f25c7db42749148c32a5',NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','thinking',NULL,NULL,NULL,NULL,NULL,'conversation-28589','played',1,2,1,28589,1806.27,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568968824349594112e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'e043db36b506ff2a38582349e8962771849d4103',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,'south-6fff',NULL,1);
INSERT INTO sessions VALUES(16,'audit','lead',0,1,NULL,'/srv/example/cluster/south/herdsman/worktrees/repo/audit-d24fde-w9-1','f3792683',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','starting',NULL,NULL,NULL,NULL,NULL,'conversation-27931','played',0,2,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568971214165711398e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'db2c03630bb7f60e6f02abdf02dbc7068b73c6e2',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,'south-6fff','waits for a slot on south-6fff, where its worktree is',0);
INSERT INTO sessions VALUES(17,'login','lead',0,1,NULL,'/srv/example/home/worktrees/repo/login-dcc6df','ddab2776',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','paused','starting',NULL,'The harness `played` needs the person to log in: Authentication required. Log in with that program itself, or correct its API key and run `herdsman hub stop`. `herdsman doctor` checks it.',NULL,NULL,NULL,'conversation-28775','played',1,2,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568974270215606696e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,'failed',NULL,NULL,'[]',0,1,NULL,1,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(18,'refunds','lead',0,1,NULL,'/srv/example/home/worktrees/repo/refunds-98f253','e051f0a6',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','starting',NULL,NULL,'scarce','scarce',NULL,'conversation-28887','spare',1,5,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1735689743.95245,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,NULL,NULL,NULL,'["spare"]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(19,'shipping','lead',0,1,NULL,'/srv/example/home/worktrees/repo/shipping-ad43a7','3c1bb8dc','633b3bc05e35e29b65b0dbc24d6114d05194f134ab33d10abb43d4e5263fd806',NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','thinking',NULL,NULL,NULL,'scarce',NULL,'conversation-29012','spare',1,3,1,29012,1810.51,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568974575223588944e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,NULL,'spare','small','[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(20,'reports','lead',0,1,NULL,'/srv/example/home/worktrees/repo/reports-1716a8','73cb22d7','66320e0e107126ecf4e4e3252473acc6eb93a64c8eca9f2f8d87e01d54e35e0e',NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','thinking',NULL,NULL,NULL,NULL,NULL,'conversation-29075','played',1,1,1,29075,1811.06,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568974643707394601e+09,1.73568974677879285812e+09,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(21,'invoices','lead',0,1,NULL,'/srv/example/home/worktrees/repo/invoices-52380b','78591019','cba5b294be262619c142ec8368c57774d0e9532dd03c32ec20a1e781440dcb79',NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','starting',NULL,NULL,NULL,NULL,NULL,'conversation-29112','played',1,1,1,29112,1811.98,2,1.73568975507393097879e+09,NULL,NULL,NULL,NULL,NULL,0.0,1.73568974732036089897e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(22,'theme','lead',0,1,NULL,'/srv/example/home/worktrees/repo/theme-6d5fe6','90c052cc',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','paused','idle',NULL,'The person has it open in a terminal, until they quit that program.',NULL,NULL,NULL,'conversation-29158','played',0,2,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568974877979493144e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,'f59653f12e6c6b89478e04bcc7adbfab93c9dfa5',NULL,NULL,'in_terminal',NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(23,'checkout','lead',0,1,NULL,'/srv/example/home/worktrees/repo/checkout-ba2794','126a39f7','84a0cabd3e770672efd8e6113460d16ea591074b4408ea2556e8d23ffdcde8c9',NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','thinking',NULL,NULL,NULL,NULL,NULL,'conversation-29245','played',0,1,1,29245,1813.93,0,NULL,'I wait.

I have not decided.',NULL,NULL,NULL,NULL,0.0,1735689749.39214,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'["e15"]',NULL,'[]',0,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(24,'scout','agent',0,1,23,'/srv/example/home/worktrees/repo/checkout-ba2794','27497f8c',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','ended','idle',NULL,NULL,NULL,'played',NULL,'conversation-29250','played',0,2,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568974954674506193e+09,NULL,NULL,23,'scout','{"name": "scout", "description": "Finds where things are in this code and how they connect. Choose it when the search would take many reads and you need only the answer. Read-only.", "instructions": "You find things in the code. Change nothing: use the shell only to read and search, as with `rg`, `git log` and `git blame`.\n\n1. Search wide first, under every name that the thing might have. Then read the few places that matter.\n2. Follow a call to its definition, and a definition to its callers and tests. Do not trust a name or a comment for what the code does.\n3. Stop once the question is answered. Do not review the code or design the change.\n\nGive the answer first. Then list the places that show it, each as `path:line` with a few words on what is there, and quote code only where its exact words matter. Mark what you inferred and did not read. If you found nothing, say what you searched for and where.", "source": "bundled", "written_for": null, "harness": null, "model": null, "thinking": null, "tools": ["read", "grep", "glob", "bash"], "exclude_tools": [], "agents": []}',NULL,0,NULL,'[]',NULL,'[]',0,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(25,'curious','agent',0,1,23,'/srv/example/home/worktrees/repo/checkout-ba2794','47fc8f6c',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','idle',NULL,NULL,NULL,'played',NULL,'conversation-29277','played',0,2,1,29277,1814.22,0,NULL,'',NULL,NULL,NULL,NULL,0.0,1.73568974968589806559e+09,NULL,NULL,23,'curious','{"name": "implementer", "description": "Makes one bounded change in your folder and tests it, leaving it uncommitted. Choose it when you can name the files and the command that shows it is done. Give each one different files.", "instructions": "You make one bounded change. Your owner and other Agents work in the same folder at the same time, so uncommitted changes that you did not make are theirs.\n\n- Touch only the files that your task needs, and format only those. If it needs a file that you were told to leave alone, ask.\n- Never run `git stash`, `reset`, `checkout`, `switch`, `restore` or `clean`: they destroy the others'' work. Undo your own edit by editing again.\n- Do not stage or commit unless the task says so. Then name your files, as in `git add FILES && git commit -m MESSAGE -- FILES`.\n\n1. Read the code around the change, and follow its conventions.\n2. Make the smallest change that does the whole task. Add a test where none covers it.\n3. Run the tests that cover it, and fix what you broke. Never weaken a test to make it pass. A failure in a file that is not yours may be someone''s unfinished work: report it and leave it.\n\nEnd with each file that you changed and why, the commands that you ran and what they showed, and whatever is undone or untested.", "source": "bundled", "written_for": null, "harness": null, "model": null, "thinking": null, "tools": ["read", "grep", "glob", "bash", "edit", "write"], "exclude_tools": [], "agents": []}',62,1,NULL,'[]',NULL,'[]',0,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(26,'hasty','agent',0,1,23,'/srv/example/home/worktrees/repo/checkout-ba2794','2a8402c6','67b6575c87baa21004864ddff579b5b1b156f1d314daff299d1ccce5a7096589',NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','thinking',NULL,NULL,NULL,'played',NULL,'conversation-29287','played',1,1,1,29287,1814.35,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568974982032704352e+09,NULL,NULL,23,'hasty','{"name": "implementer", "description": "Makes one bounded change in your folder and tests it, leaving it uncommitted. Choose it when you can name the files and the command that shows it is done. Give each one different files.", "instructions": "You make one bounded change. Your owner and other Agents work in the same folder at the same time, so uncommitted changes that you did not make are theirs.\n\n- Touch only the files that your task needs, and format only those. If it needs a file that you were told to leave alone, ask.\n- Never run `git stash`, `reset`, `checkout`, `switch`, `restore` or `clean`: they destroy the others'' work. Undo your own edit by editing again.\n- Do not stage or commit unless the task says so. Then name your files, as in `git add FILES && git commit -m MESSAGE -- FILES`.\n\n1. Read the code around the change, and follow its conventions.\n2. Make the smallest change that does the whole task. Add a test where none covers it.\n3. Run the tests that cover it, and fix what you broke. Never weaken a test to make it pass. A failure in a file that is not yours may be someone''s unfinished work: report it and leave it.\n\nEnd with each file that you changed and why, the commands that you ran and what they showed, and whatever is undone or untested.", "source": "bundled", "written_for": null, "harness": null, "model": null, "thinking": null, "tools": ["read", "grep", "glob", "bash", "edit", "write"], "exclude_tools": [], "agents": []}',65,0,'asked','[]',NULL,'[]',0,'ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',NULL,NULL,NULL,NULL,NULL,'[]',0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO sessions VALUES(27,'wishlist','lead',0,1,NULL,'/srv/example/home/worktrees/repo/wishlist-7b2139','79d7d459',NULL,NULL,2,'{"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}','live','starting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0.0,1.73568975089212489126e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'[]',NULL,'[]',0,NULL,NULL,NULL,NULL,NULL,NULL,'[]',0,0,1.73568975092986702924e+09,0,NULL,NULL,NULL,0);
INSERT INTO transcript_entries VALUES(1,1,1,'heard','operator from operator: Stand by.',1.7356896233666489124e+09,1);
INSERT INTO transcript_entries VALUES(2,1,1,'said','I wait.',1.73568962344813609126e+09,NULL);
INSERT INTO transcript_entries VALUES(3,3,2,'heard','task from manager: Do the work.',1735689628.12181,6);
INSERT INTO transcript_entries VALUES(4,3,2,'said','Done.',1.73568962824270510677e+09,NULL);
INSERT INTO transcript_entries VALUES(5,4,3,'heard','task from manager: Write the cart.',1.7356896381208229065e+09,10);
INSERT INTO transcript_entries VALUES(6,4,3,'said','The cart''s total is off by a cent: naïve rounding.',1.7356896389173650741e+09,NULL);
INSERT INTO transcript_entries VALUES(7,4,3,'ran','pytest test_cart.py',1.73568963891738796238e+09,NULL);
INSERT INTO transcript_entries VALUES(8,4,3,'said','The cart is written.',1.73568963969164204597e+09,NULL);
INSERT INTO transcript_entries VALUES(9,5,4,'heard','task from hub: Review cart before it merges into main: `git diff c153ca13fe4b...31c015b64218`
Nothing is installed in your folder, so tests may not run there. The project''s check follows your review.

--- What its author was asked to do ---
Write the cart.

--- What its author says ---
The cart is written.',1735689642.72262,12);
INSERT INTO transcript_entries VALUES(10,5,4,'said','cart.txt:1 is wrong.
VERDICT: FAIL',1.73568964283576893806e+09,NULL);
INSERT INTO transcript_entries VALUES(11,4,5,'heard','integration from hub: cart at 31c015b642 did not pass its review.
cart.txt:1 is wrong.
VERDICT: FAIL
Fix what holds, test, commit and report again. Say which findings you leave, and why.',1.73568964357414603234e+09,14);
INSERT INTO transcript_entries VALUES(12,4,5,'said','The cart is written.',1.73568964384690499307e+09,NULL);
INSERT INTO transcript_entries VALUES(13,6,6,'heard','task from hub: Review cart before it merges into main: `git diff c153ca13fe4b...220a58a9252f`
Nothing is installed in your folder, so tests may not run there. The project''s check follows your review.

--- What its author was asked to do ---
Write the cart.

--- What the last review found ---
cart.txt:1 is wrong.
VERDICT: FAIL

--- What its author says ---
The cart is written.

The cart is written.',1.73568964708997511866e+09,16);
INSERT INTO transcript_entries VALUES(14,6,6,'said','VERDICT: PASS',1.73568964718189311024e+09,NULL);
INSERT INTO transcript_entries VALUES(15,7,7,'heard','task from manager: Add taxes.',1.73568965275309801104e+09,19);
INSERT INTO transcript_entries VALUES(16,7,7,'said','Done.',1.73568965566504192351e+09,NULL);
INSERT INTO transcript_entries VALUES(17,7,8,'heard','integration from hub: With taxes merged into main, the check `test ! -e broken.txt` exited with status 1.
Run `git merge main`, which may have moved. Then fix this, test, commit and report again.',1.73568965956174111361e+09,23);
INSERT INTO transcript_entries VALUES(18,8,9,'heard','operator from operator: Stand by.',1.73568966137715101241e+09,24);
INSERT INTO transcript_entries VALUES(19,8,9,'said','I wait.',1.73568966148611092568e+09,NULL);
INSERT INTO transcript_entries VALUES(20,8,10,'heard','note from careful: Knows the slow test.',1.73568966368702697752e+09,27);
INSERT INTO transcript_entries VALUES(21,8,10,'heard','message from careful: Which test is slow?',1.73568966368703293803e+09,28);
INSERT INTO transcript_entries VALUES(22,8,10,'said','I wait.',1735689664.30864,NULL);
INSERT INTO transcript_entries VALUES(23,11,11,'heard','task from manager: Do the work.',1.73568966654666304591e+09,32);
INSERT INTO transcript_entries VALUES(24,11,11,'said','Done.',1.7356896666975140572e+09,NULL);
INSERT INTO transcript_entries VALUES(25,12,12,'heard','task from manager: Do the work.',1.73568967128940892215e+09,34);
INSERT INTO transcript_entries VALUES(26,12,13,'ran','make coupons',1735689676.00102,NULL);
INSERT INTO transcript_entries VALUES(27,13,14,'heard','operator from operator: Stand by.',1.73568967842870807653e+09,35);
INSERT INTO transcript_entries VALUES(28,14,15,'heard','task from editor: Do the work.',1.7356896798919410705e+09,36);
INSERT INTO transcript_entries VALUES(29,15,16,'heard','task from manager: Do the work.',1735689704.78544,38);
INSERT INTO transcript_entries VALUES(30,15,16,'said','Done.',1.73568970531429600718e+09,NULL);
INSERT INTO transcript_entries VALUES(31,15,17,'heard','instruction from manager: Count it again.',1.73568970740416789058e+09,40);
INSERT INTO transcript_entries VALUES(32,16,18,'heard','task from manager: Do the work.',1735689729.43413,41);
INSERT INTO transcript_entries VALUES(33,16,18,'said','Done.',1.73568972978438401224e+09,NULL);
INSERT INTO transcript_entries VALUES(34,15,19,'heard','note from hub: The machine that you worked on is gone, and your folder is now /srv/example/cluster/south/herdsman/worktrees/repo/stock-d24fde-w8-2. It has the commits and the uncommitted files that were last saved, at the end of a turn. What was done since is lost, and so are ignored files and any merge or rebase under way. Look at `git status` and `git log`, and do again what is missing.',1.73568974191732096671e+09,44);
INSERT INTO transcript_entries VALUES(35,17,20,'heard','task from manager: Do the work.',1.73568974299713492392e+09,46);
INSERT INTO transcript_entries VALUES(36,18,21,'heard','task from manager: Do the work.',1.73568974429010295865e+09,48);
INSERT INTO transcript_entries VALUES(37,19,23,'heard','task from manager: Ship.',1.73568974615452194208e+09,50);
INSERT INTO transcript_entries VALUES(38,20,24,'heard','task from manager: Do the work.',1.73568974663769793513e+09,51);
INSERT INTO transcript_entries VALUES(39,21,25,'heard','task from manager: Do the work.',1.73568974760634207724e+09,53);
INSERT INTO transcript_entries VALUES(40,22,27,'heard','task from manager: Do the work.',1.73568974890910196302e+09,54);
INSERT INTO transcript_entries VALUES(41,22,27,'said','Done.',1.7356897489339261055e+09,NULL);
INSERT INTO transcript_entries VALUES(42,23,28,'heard','task from manager: Do the work.',1.73568974951302099226e+09,57);
INSERT INTO transcript_entries VALUES(43,24,29,'heard','task from checkout: Do a part.',1.73568974964870691296e+09,58);
INSERT INTO transcript_entries VALUES(44,25,30,'heard','task from checkout: Do a part.',1.73568974979359102244e+09,59);
INSERT INTO transcript_entries VALUES(45,26,31,'heard','task from checkout: Do a part.',1.73568974992521595952e+09,60);
INSERT INTO transcript_entries VALUES(46,23,28,'said','I wait.',1.73568974994876694677e+09,NULL);
INSERT INTO transcript_entries VALUES(47,24,29,'said','The form is in checkout.html.',1.73568975016872310639e+09,NULL);
INSERT INTO transcript_entries VALUES(48,23,32,'heard','result from scout: The form is in checkout.html.',1.73568975023250198367e+09,61);
INSERT INTO transcript_entries VALUES(49,23,32,'said','I wait.',1.73568975028945589062e+09,NULL);
INSERT INTO transcript_entries VALUES(50,23,33,'heard','question from curious: Tabs or spaces?',1.73568975054518389701e+09,62);
INSERT INTO transcript_entries VALUES(51,23,33,'said','I have not decided.',1.73568975056027388573e+09,NULL);
INSERT INTO transcript_entries VALUES(52,23,34,'heard','session-status from curious: The hub reminds you that curious does nothing until you call reply_agent or stop_agent. If you have passed its question on and wait for the answer, leave it so, and end your turn.
Its question: Tabs or spaces?',1735689750.64899,63);
INSERT INTO turns VALUES(1,1,1,1,'answered','I wait.',NULL,NULL,1.7356896236664919853e+09,1.73568962335981392857e+09);
INSERT INTO turns VALUES(2,3,1,6,'answered','Done.',NULL,NULL,1.73568962852179789545e+09,1735689628.12048);
INSERT INTO turns VALUES(3,4,1,10,'answered','The cart is written.',900,0.25,1.7356896403012039661e+09,1.73568963810580492021e+09);
INSERT INTO turns VALUES(4,5,1,12,'answered','cart.txt:1 is wrong.
VERDICT: FAIL',NULL,NULL,1.7356896430246579647e+09,1735689642.72039);
INSERT INTO turns VALUES(5,4,1,14,'answered','The cart is written.',900,NULL,1.73568964503066301349e+09,1735689643.57234);
INSERT INTO turns VALUES(6,6,1,16,'answered','VERDICT: PASS',NULL,NULL,1.73568964736372089384e+09,1.73568964708878588679e+09);
INSERT INTO turns VALUES(7,7,1,19,'answered','Done.',NULL,NULL,1.73568965617851901053e+09,1.7356896527347979546e+09);
INSERT INTO turns VALUES(8,7,1,23,'cut',NULL,NULL,NULL,1.73568965968978500364e+09,1.73568965955939197537e+09);
INSERT INTO turns VALUES(9,8,1,24,'answered','I wait.',NULL,NULL,1.73568966172389101978e+09,1.73568966136640810962e+09);
INSERT INTO turns VALUES(10,8,1,28,'answered','I wait.',NULL,NULL,1.735689664595441103e+09,1.73568966368432402612e+09);
INSERT INTO turns VALUES(11,11,1,32,'answered','Done.',5000,0.027,1.73568966766903305058e+09,1.73568966654506707191e+09);
INSERT INTO turns VALUES(12,12,1,34,'lost',NULL,NULL,NULL,1.73568967296029305459e+09,1.73568967128052592278e+09);
INSERT INTO turns VALUES(13,12,2,34,NULL,NULL,NULL,NULL,NULL,1735689675.9136);
INSERT INTO turns VALUES(14,13,1,35,'lost',NULL,NULL,20.0,1.73568968341883397106e+09,1.73568967842145705218e+09);
INSERT INTO turns VALUES(15,14,1,36,'lost',NULL,NULL,31.0,1735689681.22904,1735689679.8699);
INSERT INTO turns VALUES(16,15,1,38,'answered','Done.',NULL,NULL,1.73568970668657708168e+09,1.7356897047733728886e+09);
INSERT INTO turns VALUES(17,15,1,40,'lost',NULL,NULL,NULL,1.73568973143137598039e+09,1.73568970738689589503e+09);
INSERT INTO turns VALUES(18,16,1,41,'answered','Done.',NULL,NULL,1.73568973045691299439e+09,1.73568972942844700815e+09);
INSERT INTO turns VALUES(19,15,2,40,NULL,NULL,NULL,NULL,NULL,1.73568974190959095954e+09);
INSERT INTO turns VALUES(20,17,1,46,'failed','The harness `played` needs the person to log in: Authentication required. Log in with that program itself, or correct its API key and run `herdsman hub stop`. `herdsman doctor` checks it.',NULL,NULL,1.73568974317018508918e+09,1.73568974298978090289e+09);
INSERT INTO turns VALUES(21,18,1,48,'failed','The harness `scarce` hit a rate limit: Slow down.',NULL,NULL,1.73568974431788897519e+09,1.73568974428817105297e+09);
INSERT INTO turns VALUES(22,18,3,48,'failed','The harness `spare` needs the person to log in: It broke. Log in with that program itself, or correct its API key and run `herdsman hub stop`. `herdsman doctor` checks it.',NULL,NULL,1.73568974490971302988e+09,1735689744.69405);
INSERT INTO turns VALUES(23,19,3,50,NULL,NULL,NULL,NULL,NULL,1735689746.15295);
INSERT INTO turns VALUES(24,20,1,51,NULL,NULL,NULL,NULL,NULL,1.73568974663641810421e+09);
INSERT INTO turns VALUES(25,21,1,53,'failed','The harness `played` answered with an error: It broke.',NULL,NULL,1.735689747656318903e+09,1.7356897476045489311e+09);
INSERT INTO turns VALUES(26,21,1,53,'failed','The harness `played` answered with an error: It broke.',NULL,NULL,1.73568975107774400717e+09,1.73568974866098093981e+09);
INSERT INTO turns VALUES(27,22,1,54,'answered','Done.',NULL,NULL,1.73568974901716208463e+09,1.73568974890808892254e+09);
INSERT INTO turns VALUES(28,23,1,57,'answered','I wait.',NULL,NULL,1.73568975006111788752e+09,1.73568974951179790496e+09);
INSERT INTO turns VALUES(29,24,1,58,'answered','The form is in checkout.html.',NULL,NULL,1.73568975019405794145e+09,1.73568974964713191979e+09);
INSERT INTO turns VALUES(30,25,1,59,'answered','',NULL,NULL,1735689750.58337,1.73568974979174709318e+09);
INSERT INTO turns VALUES(31,26,1,60,NULL,NULL,NULL,NULL,NULL,1735689749.92409);
INSERT INTO turns VALUES(32,23,1,61,'answered','I wait.',NULL,NULL,1.73568975045271492009e+09,1.73568975023035907746e+09);
INSERT INTO turns VALUES(33,23,1,62,'answered','I have not decided.',NULL,NULL,1.73568975062904596326e+09,1.73568975054412889475e+09);
INSERT INTO turns VALUES(34,23,1,63,NULL,NULL,NULL,NULL,NULL,1735689750.6471);
INSERT INTO worktrees VALUES(1,'present','/srv/example/home/worktrees/repo/logo-7c01a2','c153ca13fe4b95493081c26b909e9c10d85c4baf',1,1,NULL,NULL,NULL,1.73568962737687301637e+09,'76fac7ab77c52e6d042855a407562a7240c344ef',0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(2,'gone','/srv/example/home/worktrees/repo/cart-a788ca','c153ca13fe4b95493081c26b909e9c10d85c4baf',1,0,'220a58a9252fe41ac990e796554b56f3acd88e15','[]',NULL,1.7356896369690639972e+09,'220a58a9252fe41ac990e796554b56f3acd88e15',0,1,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(3,'present','/srv/example/home/worktrees/repo/taxes-2cd000','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1.73568965194156599046e+09,'96a13693043cdf94cdb051f694880a57a2626fbd',0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(5,'present','/srv/example/home/worktrees/repo/search-a7f2cf','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1.73568966559737896922e+09,'8e6858c0e58634417f396b0fba79b3fd48c646c1',0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(6,'present','/srv/example/home/worktrees/repo/coupons-c4a25a','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1.73568967026054310799e+09,NULL,0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(7,'present','/srv/example/home/worktrees/blog/feed-ca022c','c25619b09845f17ffb989df3a7baadf724e475de',1,1,NULL,NULL,NULL,1.73568967903133392332e+09,NULL,0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(8,'present','/srv/example/cluster/south/herdsman/worktrees/repo/stock-d24fde-w8-2','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1.73568968818221211437e+09,'e043db36b506ff2a38582349e8962771849d4103',0,0,'south-6fff',2,'55bc3189c51a9bdf3e05f433ba3cf0f69e393fe0','e043db36b506ff2a38582349e8962771849d4103','["/srv/example/cluster/north/herdsman/worktrees/repo/stock-d24fde-w8-1, on north-40cf"]');
INSERT INTO worktrees VALUES(9,'present','/srv/example/cluster/south/herdsman/worktrees/repo/audit-d24fde-w9-1','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1.73568971208758497234e+09,'db2c03630bb7f60e6f02abdf02dbc7068b73c6e2',0,0,'south-6fff',1,'d31c06dfed10ebb727b07f9dd4e2a69be2192b98','db2c03630bb7f60e6f02abdf02dbc7068b73c6e2',NULL);
INSERT INTO worktrees VALUES(10,'present','/srv/example/home/worktrees/repo/login-dcc6df','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1.73568974265747189523e+09,NULL,0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(11,'present','/srv/example/home/worktrees/repo/refunds-98f253','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1.73568974387887811662e+09,NULL,0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(12,'present','/srv/example/home/worktrees/repo/shipping-ad43a7','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1.73568974568536591525e+09,NULL,0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(13,'present','/srv/example/home/worktrees/repo/reports-1716a8','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1.73568974639321708681e+09,NULL,0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(14,'present','/srv/example/home/worktrees/repo/invoices-52380b','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1735689747.2621,NULL,0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(15,'present','/srv/example/home/worktrees/repo/theme-6d5fe6','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1735689748.75405,'f59653f12e6c6b89478e04bcc7adbfab93c9dfa5',0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(16,'present','/srv/example/home/worktrees/repo/checkout-ba2794','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,1,NULL,NULL,NULL,1.73568974936800599095e+09,NULL,0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO worktrees VALUES(17,'present','/srv/example/home/worktrees/repo/wishlist-7b2139','ae3bf6ff5faefe4fa63d4b253e51e2db84292f11',1,0,NULL,NULL,NULL,1.73568975086773896214e+09,NULL,0,0,NULL,0,NULL,NULL,NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('sessions',27);
INSERT INTO sqlite_sequence VALUES('events',336);
INSERT INTO sqlite_sequence VALUES('messages',65);
INSERT INTO sqlite_sequence VALUES('turns',34);
INSERT INTO sqlite_sequence VALUES('transcript_entries',52);
INSERT INTO sqlite_sequence VALUES('projects',2);
INSERT INTO sqlite_sequence VALUES('approvals',10);
INSERT INTO sqlite_sequence VALUES('assignments',17);
INSERT INTO sqlite_sequence VALUES('evidence',15);
INSERT INTO sqlite_sequence VALUES('integrations',5);
INSERT INTO sqlite_sequence VALUES('pull_requests',1);
COMMIT;
