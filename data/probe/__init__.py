"""The part of nightfix that lives inside a test process. It does what it is told and reports what it sees."""
