-- Saved work in format 1, as release 0.1.0 wrote it for the browser whose secret is 64 zeros.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE browsers (id TEXT PRIMARY KEY, seen REAL NOT NULL);
INSERT INTO "browsers" VALUES('60e05bd1b195af2f94112fa7197a5c88289058840ce7c6df9693756bc6250f55',1.79874016045778632169e+09);
CREATE TABLE pieces (
    browser TEXT NOT NULL REFERENCES browsers ON DELETE CASCADE,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (browser, kind, id)
);
INSERT INTO "pieces" VALUES('60e05bd1b195af2f94112fa7197a5c88289058840ce7c6df9693756bc6250f55','file','own-109b31b23a','parcel.yaml',CAST('title: Parcel
agents: [{name: desk}, {name: depot}]
turns:
  - {user: Hello, steps: [{say: Hello there}]}
  - {user: Are you a person?, steps: [{say: I am not.}]}
  - user: Where is parcel 7?
    steps:
      - delegate: depot
        query: Find parcel 7
        steps: [{call: track, args: {parcel: 7}, result: In Leeds}, {say: It is in Leeds.}]
' AS BLOB));
INSERT INTO "pieces" VALUES('60e05bd1b195af2f94112fa7197a5c88289058840ce7c6df9693756bc6250f55','edit','own-109b31b23a','Parcel für Zoë',CAST('{"title":"Parcel für Zoë","agents":[{"name":"desk"},{"name":"depot"}],"turns":[{"user":"Are you a person?","steps":[{"say":"I am not."}]},{"user":"Where is parcel 7?","steps":[{"delegate":"depot","query":"Find parcel 7","steps":[{"call":"track","args":{"parcel":7},"result":"In Leeds"},{"say":"It is in Leeds."}]}]}]}' AS BLOB));
INSERT INTO "pieces" VALUES('60e05bd1b195af2f94112fa7197a5c88289058840ce7c6df9693756bc6250f55','drafts','own-109b31b23a','Parcel für Zoë',CAST('{"own-109b31b23a-turns-1-steps-0-steps-0-args": {"text": "{parcel: 8", "digest": "", "problem": "Arguments: Write a JSON object, such as {\"order\": 7731}. Expecting property name enclosed in double quotes: line 1 column 2 (char 1)."}, "own-109b31b23a-agents-1-name": {"text": "desk", "digest": "", "problem": "Name: agents[1].name: ''desk'' is defined twice."}, "unsent-message": {"text": "And parcel 9?", "digest": "", "problem": ""}, "unsent-answer": {"text": "Still in Hull.", "digest": "", "problem": ""}, "yaml": {"text": "title: [", "digest": "b6e164af205f01d6aa245c8fb8fb6d50d764fce1b5a753168e05d2b137d9351a", "problem": "line 2, column 1: not valid YAML: did not find expected node content."}}' AS BLOB));
INSERT INTO "pieces" VALUES('60e05bd1b195af2f94112fa7197a5c88289058840ce7c6df9693756bc6250f55','file','own-dc82cb16ba','note.yaml',CAST('title: Note
agents: [{name: desk}]
turns: [{user: Hi, steps: [{say: Hello}]}]
' AS BLOB));
INSERT INTO "pieces" VALUES('60e05bd1b195af2f94112fa7197a5c88289058840ce7c6df9693756bc6250f55','edit','own-dc82cb16ba','My note',CAST('{"title":"My note","agents":[{"name":"desk"}],"turns":[{"user":"Hi","steps":[{"say":"Hello"}]}]}' AS BLOB));
INSERT INTO "pieces" VALUES('60e05bd1b195af2f94112fa7197a5c88289058840ce7c6df9693756bc6250f55','drafts','own-dc82cb16ba','Note',CAST('{"yaml": {"text": "# Keep this comment.\ntitle: My note\nagents: [{name: desk}]\nturns: [{user: Hi, steps: [{say: Hello}]}]\n", "digest": "4b78a90d2ea8a048db14f06a8b220d7706c66d1e1a17c53d79f7399f64a7cf95", "problem": ""}}' AS BLOB));
INSERT INTO "pieces" VALUES('60e05bd1b195af2f94112fa7197a5c88289058840ce7c6df9693756bc6250f55','policy','own-109b31b23a','parcel.yaml',CAST('{"version": 1, "agents": {"depot": {"must_not_see": [{"kind": "card"}, "Heron"], "turns": 2}}}' AS BLOB));
COMMIT;
