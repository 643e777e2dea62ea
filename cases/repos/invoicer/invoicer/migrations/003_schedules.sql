CREATE TABLE schedules (
    id INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES invoices (id) ON DELETE CASCADE,
    every_days INTEGER NOT NULL,
    next_on TEXT NOT NULL
);

CREATE UNIQUE INDEX invoices_by_number ON invoices (org_id, number);
