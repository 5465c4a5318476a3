"""A comparison as escaped HTML, Plotly figures and plain text. Nothing here needs Streamlit."""
