"""What a session writes and shows: its folder, its event log and the dashboards' feed."""
