surely_stage(report STAGES compare syntax LIBRARIES nlohmann_json::nlohmann_json)
