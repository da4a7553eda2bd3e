"""Many formats, few shapes. Views and SQL tables are written once for each shape."""
