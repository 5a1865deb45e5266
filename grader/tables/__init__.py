"""CSV files and workbooks: rosters and the grade sheets of an LMS."""
