"""The local web page. The browser keeps the work; the server only computes, and writes no file."""
