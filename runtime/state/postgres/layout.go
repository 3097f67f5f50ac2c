package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"
)

// layoutVersion is that of the tables. What is in a record has a version of its own.
const layoutVersion = 1

// The schema is fixed, so that users whose search paths differ see the same stacks.
// IF NOT EXISTS would want the right to create even where there is nothing to do.
const createLayout = `
DO $$ BEGIN
	IF EXISTS (SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'stackc' AND tablename = 'layout') THEN
		RETURN;
	END IF;
	IF NOT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'stackc') THEN
		CREATE SCHEMA stackc;
	END IF;
	CREATE TABLE stackc.layout (version integer PRIMARY KEY);
	CREATE TABLE stackc.records (stack text, key text, record bytea NOT NULL, PRIMARY KEY (stack, key));
	CREATE TABLE stackc.holders (stack text PRIMARY KEY, holder text NOT NULL, since timestamptz NOT NULL);
	INSERT INTO stackc.layout VALUES (1);
END $$`

// hasLayout reports whether the tables are there, and refuses those of a later release.
func (s *Store) hasLayout(ctx context.Context) (bool, error) {
	if s.laidOut {
		return true, nil
	}
	found, err := s.run(ctx, s.patience(), sql(`SELECT max(version)::text FROM stackc.layout`))
	if code(err) == undefinedTable {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	switch version, _ := strconv.Atoi(string(found[0][0])); {
	case version < 1:
		return false, errors.New("the table stackc.layout has no version in it; restore the database from a backup")
	case version > layoutVersion:
		return false, fmt.Errorf("its tables have layout %d, and this stackc knows up to layout %d; upgrade stackc", version, layoutVersion)
	}
	s.laidOut = true
	return true, nil
}

func (s *Store) ensureLayout(ctx context.Context) error {
	ready, err := s.hasLayout(ctx)
	if ready || err != nil {
		return err
	}
	if _, err = s.run(ctx, s.patience(), takeTurn(), sql(createLayout)); code(err) == insufficientPrivilege {
		return errors.New("it has no tables for stackc yet, and this user may not create them; " +
			"run the first deploy or import as the database's owner, or grant this user CREATE on the database")
	}
	return err
}
