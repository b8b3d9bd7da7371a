package io.github.concurrencylimiter.spring.method.fallback

import io.github.concurrencylimiter.Rejection
import io.github.concurrencylimiter.spring.ConcurrencyLimited
import io.github.concurrencylimiter.spring.method.Apps
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class KotlinFallbackTest {

    @JvmInline value class Sku(val code: String)

    @JvmInline value class Cents(val amount: Long)

    open class Internal {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "later") open fun place(item: String): String = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy") open fun keeps(item: String): String = "live"

        internal fun later(item: String, rejection: Rejection = error("unused")): String = item.let { "later $it" }

        fun busy(): String = "public"

        internal fun busy(item: String): String = "internal"
    }

    @Test
    fun internalFallbackIsFoundButDisplacesNoOther() =
        withBean<Internal> {
            assertThat(place("tea")).isEqualTo("later tea")
            assertThat(keeps("tea")).isEqualTo("public")
        }

    open class TakesValue {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "later") open fun name(sku: Sku): String = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "later")
        open suspend fun nameLater(sku: Sku): String = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "anything") open fun any(cents: Cents): String = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "nullable") open fun some(cents: Cents): String = "live"

        private fun later(sku: Sku, rejection: Rejection): String = sku.code

        private fun anything(value: Any, rejection: Rejection): String = value.toString()

        private fun nullable(cents: Cents?): String = cents.toString()
    }

    @Test
    fun fallbackTakesAValueClass() =
        withBean<TakesValue> {
            assertThat(name(Sku("tea"))).isEqualTo("tea")
            assertThat(nameLater(Sku("tea"))).isEqualTo("tea")
            assertThat(any(Cents(1))).isEqualTo("Cents(amount=1)")
            assertThat(some(Cents(1))).isEqualTo("Cents(amount=1)")
        }

    open class ReturnsValue {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "free") open fun price(): Cents = Cents(1)

        @ConcurrencyLimited(name = "shut", fallbackMethod = "free") open fun maybePrice(): Cents? = null

        @ConcurrencyLimited(name = "shut", fallbackMethod = "free") open suspend fun priceLater(): Cents = Cents(1)

        @ConcurrencyLimited(name = "shut", fallbackMethod = "none") open suspend fun sku(): Sku = Sku("live")

        @ConcurrencyLimited(name = "shut", fallbackMethod = "failed")
        open fun attempt(): Result<String> = Result.success("live")

        private fun free(): Cents = Cents(0)

        private suspend fun none(): Sku = Sku("none")

        private fun failed(): Result<Nothing> = Result.failure(IllegalStateException("busy"))
    }

    @Test
    fun fallbackReturnsAValueClass() =
        withBean<ReturnsValue> {
            assertThat(listOf(price(), maybePrice(), priceLater())).containsOnly(Cents(0))
            assertThat(sku().code).isEqualTo("none")
            assertThat(attempt().exceptionOrNull()).hasMessage("busy")
        }

    open class Throws {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy") open fun count(): Int = 1

        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy") open fun touch() {}

        @ConcurrencyLimited(name = "shut", fallbackMethod = "busyLater") open suspend fun name(): String = "live"

        private fun busy(): Nothing = error("busy")

        private suspend fun busyLater(): Nothing = error("busy")
    }

    @Test
    fun fallbackReturnsNothing() =
        withBean<Throws> {
            assertThat(runCatching { count() }.exceptionOrNull()).hasMessage("busy")
            assertThat(runCatching { touch() }.exceptionOrNull()).hasMessage("busy")
            assertThat(runCatching { name() }.exceptionOrNull()).hasMessage("busy")
        }

    open class Subtypes {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "text") open suspend fun name(): CharSequence = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "texts")
        open suspend fun namesLater(): List<CharSequence> = listOf()

        @ConcurrencyLimited(name = "shut", fallbackMethod = "plain") open fun names(): List<CharSequence> = listOf()

        private suspend fun text(): String = "later".also { delay(1) }

        private suspend fun texts(): List<String> = listOf("later")

        private fun plain(): List<String> = listOf("later")
    }

    @Test
    fun fallbackReturnsASubtype() =
        withBean<Subtypes> { assertThat(names() + namesLater() + name()).containsExactly("later", "later", "later") }

    open class OtherValue {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "later") open suspend fun price(): Cents = Cents(1)

        private fun later(): Sku = Sku("none")
    }

    @Test
    fun fallbackOfAnotherTypeStillStopsTheStart() {
        Apps.assertMistake(Apps.with(OtherValue::class.java)).contains("Make it return")
    }

    /** Strictly, so that a wrong warning fails the test. */
    private inline fun <reified T : Any> withBean(crossinline check: suspend T.() -> Unit) {
        Apps.run(Apps.with(T::class.java).withPropertyValues("concurrency-limiter.strict=true")) { context ->
            runBlocking { context.getBean(T::class.java).check() }
        }
    }
}
