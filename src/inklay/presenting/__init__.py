"""Walking an audience through a note: a web page, slides, a PDF, a film or an outline."""
