R"sql(
)sql"
