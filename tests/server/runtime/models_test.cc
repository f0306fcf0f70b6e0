// Creating, reading, listing, changing, copying and expiring models.

#include "proto/rules.h"
#include "server/runtime/catalog.h"
#include "server/runtime/machine.h"
#include "tests/server/runtime/harness.h"

namespace engram::harness {
namespace {

class ModelsTest : public RuntimeTest {
 protected:
  absl::StatusOr<v1::Model> Create(const std::string& name, const Labels& labels = {}) {
    v1::CreateModelRequest request;
    *request.mutable_model() = Plain(name, 0, 0).spec();
    request.mutable_model()->set_name(name);
    for (const auto& [key, value] : labels)
      (*request.mutable_model()->mutable_labels())[key] = value;
    return Await(runtime(), &Service::CreateModel, request);
  }

  // Follows the pages to the end.
  template <class ListOnePage>
  static std::vector<std::string> Names(v1::ListModelsRequest request, ListOnePage list) {
    std::vector<std::string> names;
    do {
      const v1::ListModelsResponse page = list(request);
      for (const v1::Model& model : page.models()) names.push_back(model.name());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return names;
  }

  std::vector<std::string> Names(const v1::ListModelsRequest& request) {
    return Names(request, [this](const auto& one) { return List(runtime(), one).value(); });
  }

  // Every third is red.
  std::vector<std::string> CreateMany() {
    std::vector<std::string> names;
    for (int i = 10; i < 40; ++i) {
      names.push_back("m" + std::to_string(i));
      EXPECT_TRUE(Create(names.back(), {{"colour", i % 3 == 0 ? "red" : "blue"}}).ok());
    }
    return names;
  }
};

TEST_F(ModelsTest, CreateTellsTheResolvedConfigAndTheSize) {
  const v1::Model model = Create("a").value();
  EXPECT_EQ(model.config().horizons_size(), 2);
  EXPECT_GT(model.memory_bytes(), 1000);
  EXPECT_NE(model.uid(), 0);
  EXPECT_TRUE(absl::IsAlreadyExists(Create("a").status()));
  Crash();
  EXPECT_EQ(Get(runtime(), "a")->uid(), model.uid());
}

TEST_F(ModelsTest, AGrownCompactModelFitsIn64KiBWithItsHistory) {
  Feed(runtime(), Plain("a", 0, 100));
  Restart();
  Feed(runtime(), Plain("a", 100, 8000));
  EXPECT_LE(Get(runtime(), "a")->memory_bytes(), 64 << 10);
}

TEST_F(ModelsTest, RefusesBadLabels) {
  for (const Labels& labels : std::vector<Labels>{
           {{"", "x"}}, {{"a", "\xff"}}, {{"a", std::string(kMaxLabelBytes, 'x')}}}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Create("a", labels).status()));
  }
}

TEST_F(ModelsTest, CapsTheNumberOfModels) {
  options().max_models = 2;
  Crash();
  ASSERT_TRUE(Create("a").ok() && Create("b").ok());
  Crash();
  EXPECT_TRUE(absl::IsResourceExhausted(Create("c").status()));
  EXPECT_EQ(CodeOf(Send(runtime(), Plain("c", 0, 1))), absl::StatusCode::kResourceExhausted);
  EXPECT_TRUE(Import(runtime(), "b", Export(runtime(), "a"), /*replace=*/true).ok());
  ASSERT_TRUE(Ask(runtime(), &Service::DeleteModel, "a").ok());
  EXPECT_TRUE(Create("c").ok());
}

TEST_F(ModelsTest, ADeletedModelStartsAfresh) {
  Feed(runtime(), Plain("a", 0, 50));
  Restart();
  ASSERT_TRUE(Ask(runtime(), &Service::DeleteModel, "a").ok());
  EXPECT_TRUE(absl::IsNotFound(Ask(runtime(), &Service::DeleteModel, "a").status()));
  EXPECT_EQ(runtime().totals().memory_bytes, 0);
  EXPECT_EQ(runtime().totals().storage_bytes, 0);
  EXPECT_EQ(Feed(runtime(), Plain("a", 0, 50)), Expected(0, 50));
}

TEST_F(ModelsTest, AnUpdateIsReplayedInItsPlace) {
  v1::UpdateModelRequest request;
  request.mutable_model()->mutable_settings()->set_learning(false);
  (*request.mutable_model()->mutable_labels())["frozen"] = "yes";
  std::vector<Results> results;
  for (const std::string name : {"steady", "crashed"}) {
    request.mutable_model()->set_name(name);
    Feed(runtime(), Plain(name, 0, 100));
    ASSERT_TRUE(Await(runtime(), &Service::UpdateModel, request).ok());
    Feed(runtime(), Plain(name, 100, 200));
    if (name == "crashed") Crash();
    results.push_back(Feed(runtime(), Plain(name, 200, 300)));
  }
  EXPECT_EQ(results[0], results[1]);
  EXPECT_NE(results[0], Expected(200, 300));

  (*request.mutable_model()->mutable_labels())["frozen"] = "no";
  request.mutable_model()->mutable_settings()->mutable_alerts()->set_sensitivity(2);
  EXPECT_TRUE(absl::IsInvalidArgument(Await(runtime(), &Service::UpdateModel, request).status()));
  EXPECT_EQ(Get(runtime(), "crashed")->labels().at("frozen"), "yes");
}

TEST_F(ModelsTest, AnExportClonesAModelAndTakesItBack) {
  ASSERT_TRUE(Create("a", {{"road", "A7"}}).ok());
  Feed(runtime(), Plain("a", 0, 100));
  const std::string file = Export(runtime(), "a");
  Feed(runtime(), Plain("a", 100, 300));
  EXPECT_TRUE(absl::IsAlreadyExists(Import(runtime(), "a", file).status()));
  EXPECT_EQ(Import(runtime(), "a", file, /*replace=*/true)->offset(), 100);
  EXPECT_EQ(Import(runtime(), "clone", file)->labels().at("road"), "A7");
  Feed(runtime(), Plain("a", 100, 150));
  Crash();
  EXPECT_EQ(Feed(runtime(), Plain("a", 150, 200)), Expected(150, 200));
  EXPECT_EQ(Feed(runtime(), Plain("clone", 100, 200)), Expected(100, 200));
}

TEST_F(ModelsTest, ImportsABareSnapshotAndRefusesADamagedOne) {
  Feed(runtime(), Plain("a", 0, 100));
  v1::ModelFile file = DecodeModelFile(Export(runtime(), "a")).value();
  file.mutable_server_state()->pop_back();
  EXPECT_TRUE(absl::IsInvalidArgument(Import(runtime(), "b", EncodeModelFile(file)).status()));
  file.clear_server_state();
  EXPECT_EQ(Import(runtime(), "b", EncodeModelFile(file))->offset(), 100);
  (*file.mutable_snapshot())[file.snapshot().size() / 2] ^= 1;
  EXPECT_TRUE(
      absl::IsInvalidArgument(Import(runtime(), "a", EncodeModelFile(file), true).status()));
  EXPECT_EQ(Feed(runtime(), Plain("a", 100, 110)), Expected(100, 110));
}

TEST_F(ModelsTest, ReadsTellTheLatestAndChangeNothing) {
  const v1::Batch batch = Plain("a", 0, 300);
  const v1::BatchResult fed = Send(runtime(), batch);
  Restart();
  const std::string last = fed.results(299).forecasts(0).DebugString();
  EXPECT_EQ(Ask(runtime(), &Service::Forecast, "a")->forecasts(0).DebugString(), last);
  EXPECT_TRUE(Ask(runtime(), &Service::ListAlerts, "a").ok());

  const v1::GetHistoryResponse history = Ask(runtime(), &Service::GetHistory, "a").value();
  ASSERT_EQ(history.points_size(), kCompactHistoryPoints);
  EXPECT_EQ(history.points(0).index(), 300 - kCompactHistoryPoints);
  EXPECT_EQ(history.points(0).value(), batch.points(300 - kCompactHistoryPoints).value());
  EXPECT_EQ(history.points(kCompactHistoryPoints - 1).forecast().DebugString(), last);
  EXPECT_EQ(SummaryOf("a").expected, fed.results(298).forecasts(0).value());
  EXPECT_EQ(Feed(runtime(), Plain("a", 300, 310)), Expected(300, 310));
}

TEST_F(ModelsTest, ListsInPagesWithoutLoading) {
  const std::vector<std::string> names = CreateMany();
  Feed(runtime(), Plain("m10", 0, 20));
  Restart();
  v1::ListModelsRequest request;
  request.set_page_size(4);
  EXPECT_EQ(Names(request), names);
  EXPECT_EQ(List(runtime(), request)->models(0).stats().points(), 20);
  EXPECT_EQ(List(runtime(), request)->total_size(), 30);

  (*request.mutable_labels())["colour"] = "red";
  EXPECT_EQ(Names(request).size(), 10);
  request.set_name_contains("m2");
  EXPECT_EQ(Names(request), (std::vector<std::string>{"m21", "m24", "m27"}));
  EXPECT_EQ(List(runtime(), request)->total_size(), 3);
  EXPECT_EQ(runtime().totals().loads, 0);
}

TEST_F(ModelsTest, PagesFromSeveralNodesMergeIntoOneList) {
  const std::vector<std::string> names = CreateMany();
  const auto list = [this](const v1::ListModelsRequest& request) {
    std::vector<v1::ListModelsResponse> pages;
    for (int node = 0; node < 3; ++node) {
      std::vector<int> shards;
      for (int shard = node; shard < kShards; shard += 3) shards.push_back(shard);
      const auto page = std::make_shared<std::promise<v1::ListModelsResponse>>();
      auto future = page->get_future();
      runtime().ListShards(request, shards, [page](auto reply) { page->set_value(reply.value()); });
      pages.push_back(future.get());
    }
    return MergePages(request, pages);
  };
  v1::ListModelsRequest request;
  request.set_page_size(4);
  EXPECT_EQ(Names(request, list), names);
  EXPECT_EQ(list(request).total_size(), 30);
}

TEST_F(ModelsTest, ASpikeOutlastsThePointsAfterItAndHeadsTheList) {
  ASSERT_TRUE(Create("calm").ok());
  v1::Batch batch = Plain("spiked", 0, 1500);
  batch.mutable_points(1400)->set_value(1e5);
  const v1::BatchResult fed = Send(runtime(), batch);
  const double spike = fed.results(1400).anomaly_score();
  ASSERT_GT(spike, fed.results(1499).anomaly_score());
  EXPECT_GE(SummaryOf("spiked").PeakScore(WallTime() + kMinute), spike);
  EXPECT_LT(SummaryOf("spiked").PeakScore(WallTime() + 3 * kMinute), spike);
  v1::ListModelsRequest request;
  request.set_order(v1::LIST_ORDER_ANOMALY);
  EXPECT_EQ(Names(request), (std::vector<std::string>{"spiked", "calm"}));
}

TEST_F(ModelsTest, TheCatalogueCatchesUpWithTheLog) {
  options().sweep_interval = absl::Milliseconds(20);
  Crash();
  Feed(runtime(), Plain("a", 0, 10));
  Feed(runtime(), Plain("a", 10, 20));
  ASSERT_TRUE(Eventually([&] {
    return store().With("a",
                        [](auto& row) { return DecodeEntry("a", row.entry).summary.offset; }) == 20;
  }));
  Crash();
  EXPECT_EQ(List(runtime())->models(0).offset(), 20);
}

TEST_F(ModelsTest, OnlyAnIdleModelWithAnExpiryExpires) {
  v1::Batch brief = Plain("brief", 0, 1);
  brief.mutable_spec()->mutable_idle_expiry()->set_nanos(20'000'000);
  v1::Batch lasting = Plain("lasting", 0, 1);
  lasting.mutable_spec()->mutable_idle_expiry()->set_seconds(3600);
  Start(runtime(), {brief, lasting, Plain("for ever", 0, 1)}).get();
  options().sweep_interval = absl::Milliseconds(20);
  Restart();
  ASSERT_TRUE(Eventually([&] { return absl::IsNotFound(Get(runtime(), "brief").status()); }));
  Crash();
  EXPECT_EQ(Names({}), (std::vector<std::string>{"for ever", "lasting"}));
}

}  // namespace
}  // namespace engram::harness
