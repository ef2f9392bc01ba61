use serde_json::{Value, json};
use ziggurat_import::SkipReason;

use crate::support::*;

const CHATGPT: &str = "chatgpt/conversations.json";
const CLAUDE: &str = "claude/conversations.json";

#[test]
fn chatgpt_gives_the_kept_branch_as_its_owner_saw_it() {
    let imported = import(&fixture(CHATGPT));
    let compost = "# Compost bays\n\nChatGPT conversation, started 2026-03-01.\n\n\
        ## User\n\nHow often do we turn the compost?\n\nThe chair says it smells.\n\n\
        ## Assistant\n\nTurn bay two with the long fork each week. Keep it damp. 【堆肥】\n";
    let untitled = "# Where is the café key?\n\nChatGPT conversation.\n\n\
        ## User\n\nWhere is the café key?\n\n## Assistant\n\nThe treasurer has it.\n";
    assert_eq!(imported.texts(), [compost, untitled]);
    assert_eq!(
        imported.documents[0].origin,
        "ChatGPT export (conversations.json), conversation chat-1"
    );
    assert_eq!(imported.skips, [SkipReason::EmptyConversation]);
}

#[test]
fn claude_gives_the_kept_branch_with_its_attachments() {
    let seeds = "# Seed order\n\nClaude conversation, started 2026-03-02.\n\n\
        ## User\n\nWhat is missing from this order?\n\nAttachment: order.txt\n\nLeeks\nMâche\n\n\
        ## Assistant\n\nBroad beans.\n";
    let unlinked = "# Gate code\n\nClaude conversation.\n\n\
        ## User\n\nWho changes the gate code?\n\n## Assistant\n\nThe secretary does.\n";
    assert_eq!(import(&fixture(CLAUDE)).texts(), [seeds, unlinked]);
}

#[test]
fn the_other_files_of_an_export_add_nothing() {
    for (folder, file) in [("chatgpt", CHATGPT), ("claude", CLAUDE)] {
        let imported = import(&fixture(folder));
        assert_eq!(imported.failures(), []);
        assert_eq!(imported.documents, import(&fixture(file)).documents);
    }
}

#[test]
fn shards_and_wrappers_give_the_same_documents() {
    let chats = fixture_json(CHATGPT);
    let whole = import(&fixture(CHATGPT)).documents;
    let shards = folder(&[
        ("conversations-000.json", json!([chats[0], chats[1]]).to_string()),
        ("conversations-001.json", json!([chats[2]]).to_string()),
        ("chat.html", fixture_text("chatgpt/chat.html")),
    ]);
    assert_eq!(import(shards.path()).documents, whole);
    assert_eq!(import_json(&json!({"version": [1], "conversations": chats})).documents, whole);
}

#[test]
fn roles_in_another_case_and_times_in_milliseconds_are_understood() {
    let respelt = fixture_text(CHATGPT)
        .replace("\"user\"", "\" User \"")
        .replace("1772359200.5", "1772359200500");
    assert_eq!(import_file("chats.json", respelt), import(&fixture(CHATGPT)));
}

#[test]
fn a_loop_of_parents_ends() {
    let mut chats = fixture_json(CHATGPT);
    chats[1]["mapping"]["root"]["parent"] = json!("kept");
    assert_eq!(import_json(&chats), import(&fixture(CHATGPT)));
}

#[test]
fn a_conversation_splits_at_turns_and_new_turns_leave_earlier_parts_alone() {
    let export = |turns: usize| {
        let turn = |n: usize| json!({"sender": (["human", "assistant"][n % 2]), "text": "Mulch.\n\n".repeat(500)});
        let messages: Vec<Value> = (0..turns).map(turn).collect();
        import_json(
            &json!([{"uuid": "a", "name": "Mulch", "updated_at": turns, "chat_messages": messages}]),
        )
    };
    let (before, after) = (export(20), export(30));
    assert_eq!((before.documents.len(), after.documents.len()), (3, 5));
    assert_eq!(before.texts()[..2], after.texts()[..2]);
    assert!(after.texts()[1..].iter().all(|text| text.starts_with("## ")));
}
