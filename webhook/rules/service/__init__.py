"""A RayService."""
