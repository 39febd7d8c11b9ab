"""Find the blocks of text that answer a question, and say how likely it is that the text answers at all.

Start with `rank`, `locate`, `check` and `decide`, or a `Ranker` for many questions. Only the names in `__all__` and the
adapters in `ranker.integrations` are public.
"""

import lazy_loader

# The stub beside this file lists the names. Each is imported when first used, so a command pays only for what it runs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
