import { Select, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { dataOf, type Schemas } from '../../shared/api';
import { useCurrencies, type MinorDigits } from '../../shared/money';
import { Loaded } from '../../shared/states';
import { at, client } from '../api';
import { Beside, fieldsOf } from '../form';
import { useField } from '../form/field';
import { readMinorUnits } from '../form/numbers';
import { useTypedText } from '../form/use-typed-text';
import { Money, Named } from '../kit/cells';
import { Collection } from '../kit/Collection';
import { Showing } from '../kit/Showing';
import { useProducts } from '../lists';
import { Goods } from './Goods';

const Field = fieldsOf<Schemas['Product']>();
const PATH = '/v1/admin/products/{id}';

/** The product is saved, but may not sell. A warning stays until it is closed. */
function showWarnings({ title, warnings }: { title?: string; warnings: string[] }) {
  for (const message of warnings) {
    notifications.show({ color: 'yellow', title, message, autoClose: false });
  }
}

export default function Products() {
  const products = useProducts();
  const currencies = useCurrencies();
  return (
    <Collection
      name="products"
      role="ADMIN"
      list={products}
      blank={{ currency: products.data?.[0]?.currency ?? 'USD', enabled: true, sort: 0 }}
      put={(id, body) => dataOf(client.PUT(PATH, { ...at(id), body })).then(showWarnings)}
      patch={(id, body) => dataOf(client.PATCH(PATH, { ...at(id), body })).then(showWarnings)}
      columns={{
        title: ({ id, title }) => <Named id={id} title={title} />,
        status: ({ enabled }) => <Showing enabled={enabled} />,
        goods: (product) => <Goods of={product} />,
        price: ({ amountMinor, currency }) =>
          currency && <Money minor={amountMinor ?? 0} currency={currency} />,
        sort: (product) => product.sort,
      }}
    >
      <Field.Text name="title" required />
      <Loaded query={currencies}>{(minorDigits) => <Price minorDigits={minorDigits} />}</Loaded>
      <Beside>
        <Field.Numeral name="coins" />
        <Field.Numeral name="bonusCoins" />
        <Field.Numeral name="vipDays" />
      </Beside>
      <Field.Words name="storeProductIds" />
      <Field.Numeral name="sort" signed />
      <Field.Toggle name="enabled" />
    </Collection>
  );
}

/** The price is typed in whole units. Its figure stays when the currency changes. */
function Price({ minorDigits }: { minorDigits: MinorDigits }) {
  const [currency = 'USD', setCurrency, currencyProps] = useField<string>({
    name: 'currency',
    required: true,
  });
  // A product that was saved with an unknown code keeps its figure until a currency is chosen.
  const digitsOf = (code: string) => minorDigits.get(code) ?? 2;
  const digits = digitsOf(currency);
  const amount = useTypedText<number>(
    { name: 'amountMinor', required: true },
    {
      print: (minor) => (minor === undefined ? '' : String(minor / 10 ** digits)),
      parse: (text) => readMinorUnits(text, digits),
    },
  );
  const changeCurrency = (code: string | null) => {
    if (!code) return;
    setCurrency(code);
    amount.enter(amount.inputProps.value, (text) => readMinorUnits(text, digitsOf(code)));
  };
  return (
    <Beside>
      <TextInput {...amount.inputProps} autoComplete="off" inputMode="decimal" />
      <Select
        {...currencyProps}
        searchable
        data={[...minorDigits.keys()]}
        value={minorDigits.has(currency) ? currency : null}
        onChange={changeCurrency}
      />
    </Beside>
  );
}
