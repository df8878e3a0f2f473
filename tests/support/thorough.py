"""The tests that CI leaves to `make test-thorough`, so as to stay within half an hour."""

import re

_REPEATS = re.compile(
    r"""
      test_from_a_git_url | test_on_other_pythons | test_on_condas_python
    | test_compose_keeps_the_database_in_its_volume
    | test_each_gets_its_verdict\[(bubblewrap-as-user|docker-(?!bots/(eats|endless)))
    | test_time_is_paid_for_however_it_is_spent\[(docker|none)-(?!sleeps\]|sleeps.in|children)
    | test_short_lived_children_are_paid_for_once\[(docker|bubblewrap-(?!as-user|orphans|SIGCHLD))
    | test_a_build_that_passes_a_limit_is_told_which\[(docker|bubblewrap-as-user-(?!memory))
    | test_memory_is_for_all_processes_together\[docker-(?!children)
    | test_shared_pages_count_once\[docker | test_every_thread_that_is_allowed_can_start\[docker
    | test_endless_recursion_is_a_crash_under_an_endless_stack\[(docker|none)
    | test_nothing_is_left_after_a_build\[docker-finished
    | test_numpy_and_the_kit_can_be_imported\[docker | test_a_crate_that_is_neither_\w+\[docker
    | test_a_builds_scratch_space\[as-ourselves | test_(other_seats|the_meter)\[as-ourselves
    | test_a_busy_host_does_not_make_children_and_signals_dear\[bubblewrap\]
    | test_search_keeps_to_the_clock_with_no_reserve\[durak | test_the_suite_passes\[yacht
    | test_what_new_says_to_run_next_works\[C
    | test_a_vendored_library_needs_no_network\[docker-(?!crates\])
    | test_each_project_gets_its_verdict_as_an_upload\[(bubblewrap|.*-the.rest)
    | test_a_new_game_passes_its_checks$ | test_a_stopped_referee_leaves_nothing\[killed
    | test_hearts$ | test_it_plays_and_replays_with_openspiels_result\[yacht
    | test_doctor_tries_each_language_in_an_image_that_is_there
    | test_a_busy_host_\w+\[docker | test_deep_recursion_passes_under_a_small_stack\[docker
    | test_each_starter_beats_random_in_both_games\[shell
    | test_data_from_each_release_opens_whole\[postgres-000[23]
    | test_a_part_is_killed\[postgres | test_things_change_while_a_bots_match_is_running\[postgres
    | test_the_disk_fills_up\[postgres | test_a_worker_is_killed_mid_build\[postgres
    | test_messages_come_twice_and_two_schedulers_run\[sqlite
    | test_compose_installs_games_from_the_package_index
    | test_data_from_each_release_opens_whole\[postgres-0004
    | test_the_final_from_deadline_to_grade_sheet\[postgres
    | test_a_game_of_points_from_the_ladder_to_the_grade_sheet\[postgres
    | test_a_match_that_keeps_failing_is_set_aside_and_can_be_retried\[postgres
    | test_(a_disqualified_bots_games|a_package_that_fails|download_roll_back)\w+\[postgres
    | test_(a_change_says_whom|an_organiser_runs_the_final_now|a_row_is_attached)\w+\[postgres
    | test_(adding_someone_again|results_under_different_rules)\w+\[postgres
    | test_everything_is_killed_at_once\[sqlite | test_a_service_fails\[postgres-redis.is.flushed
    | test_suite\[battle-(5|6|7|8|9|10|11)-
    | test_the_offline_viewer_draws_the_cards_\w+\[battle-(3|5|7|8|9|10|11)\]
    | test_every_eligible_entrant_is_graded_in_full_and_nobody_else\[[2-9]\]
    | test_last_years_contest_outlasts_its_plug_in\[change[12]
    | test_changed_rules_get_a_ladder_of_their_own\[ones-(self.total|\s+pass)
    | test_a_damaged_database_is_restored_over_and_kept\[(emptied|cut.short|table.lost)
    | test_a_backup_with_a_damaged_part_is_taken_only_when_asked\[DELETE
    | test_what_is_damaged_is_made_again\[cut.short | test_(the_host|scratch_space)\[as-ourselves
    | test_stopped_and_started_again_it_goes_on_where_it_was\[2
    | test_a_budget_in_games_is_kept_and_shared_evenly\[durak
    | test_a_busy_host_never_makes_a_bot_late\[none
    | test_a_worker_is_(killed_mid_write|frozen_past_its_lease\w+)\[sqlite
    | test_things_change_while_a_bots_match_is_running\[sqlite-(settings|withdrawal)
    | test_a_new_bot_is_told_its_whole_turn_in_any_game\[(rust|cpp|go|java)\]
    | test_deleting_every_contest_leaves_only_the_people\[sqlite
    | test_an_organiser_sees_an_endless_match_and_stops_it\[cancel
    """,
    re.VERBOSE,
)
"""Each repeats, in another setting, what a test that `make test` runs has shown."""

_SECOND_JOURNEYS = {
    "test_someone_running_a_class",
    "test_from_a_new_contest_to_its_front_page",
    "test_an_organiser_reads_the_report_and_watches_a_game",
    "test_on_the_server",
    "test_the_printed_commands_lead_from_nothing_to_an_active_bot",
    "test_every_awkward_input_gets_its_result_and_the_last_good_version_plays_on",
}
"""Each goes from end to end through steps that other tests take too."""

_RELAYED = re.compile(
    r"""
      test_a_bot_reaches_nothing_of_the_hosts | test_nothing_is_left_after_a_match
    | test_time_is_paid_for_however_it_is_spent\[docker-relayed-sleeps\]
    | test_memory_is_for_all_processes_together\[docker-relayed-children
    """,
    re.VERBOSE,
)
"""What `make test` runs by Docker's relayed route too. The two routes share their confinement."""


def is_thorough(test):
    if "docker-relayed" in test.name:
        return not _RELAYED.match(test.name)
    if test.path.stem in ("test_slips", "test_sharing") and "postgres" in test.name:
        return True
    return test.name in _SECOND_JOURNEYS or bool(_REPEATS.match(test.name))
