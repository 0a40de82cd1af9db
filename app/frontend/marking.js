// The marking desk.
