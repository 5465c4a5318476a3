"""The least Streamlit app that answers a click."""

import streamlit as st

st.session_state["clicks"] = st.session_state.get("clicks", 0) + st.button("Click")
st.html(f"<h2>Clicks: {st.session_state['clicks']}</h2>")
