"""What changed between two versions of some documents?"""
