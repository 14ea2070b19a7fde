"""The one way in, for tools and commands alike: authenticate, validate, authorize, then the use case."""
