"""DUCK: witnesses and prefix weights, as published, fitted or self-trained."""
