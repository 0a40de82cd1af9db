"""A problem's files: data sets, modules and pictures.

- The problem file names them (`naming.py`), and they are found on disk (`disk.py`) or in a
  server's database.
- Its source is then *pinned*: a last line lists each file's digest (`pinning.py`). So the source
  alone says which version of a problem a job is for, and the job carries no file.
- A host that grades fetches each file once, into folders on its shelf (`shelf.py`). A judge works
  in a folder that has the given and the kept files, and a student's process in one that has only
  those given.
- Pictures never reach a judge, which only writes their addresses in the text (`pictures.py`).
"""
